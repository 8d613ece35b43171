/* visit.h - which call and which iteration a thread is in, so that threads can be compared.
 *
 * A visit names one execution of a site: the calls that lead to it, and the iteration of each loop
 * around it and around those calls. Threads that a GPU could run side by side make equal visits,
 * and each thread makes its own in rising order. Code without line calls announces no loops, so
 * there a visit is the n-th arrival at a site, and visits have no order.
 */
#ifndef CUEMU_REPL_ENGINE_VISIT_H
#define CUEMU_REPL_ENGINE_VISIT_H

#include "repl/engine/timeline.h"

/* A loop that has gone round, a call, or the site itself. */
struct visit_part {
    const struct cuemu_site *site;
    uint64_t repeats;
    bool is_loop;
};

/* Outermost first. Start from {0}. */
struct visit {
    struct visit_part *parts;
    size_t count, capacity;
};

/* Follows one thread. Start from {.has_lines = ...}. */
struct visitor {
    bool has_lines;
    struct visit latest; /* of its last event */
    struct visit loops;  /* of its last back edge, counted */
    struct map arrivals; /* without line calls: by site and calls */
};

/* Takes the thread's next event that has a site. May run on a device thread's stack. */
void visitor_follow(struct visitor *visitor, const struct event *event);

/* The visit that the thread makes if it next comes to this site. */
void visitor_foresee(const struct visitor *visitor, const struct cuemu_site *site,
                     const struct cuemu_frame *calls, struct visit *visit);
void visitor_free(struct visitor *visitor);

bool visit_equals(const struct visit *a, const struct visit *b);
bool visit_is_after(const struct visit *a, const struct visit *b);

/* NULL for an empty visit. */
const struct cuemu_site *visit_site(const struct visit *visit);
size_t visit_call_count(const struct visit *visit);

void visit_copy(struct visit *to, const struct visit *from);
void visit_free(struct visit *visit);

#endif
