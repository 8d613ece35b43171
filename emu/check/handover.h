/* handover.h - flags and barriers that may have been meant to order a race's two accesses.
 *
 * A block remembers the last few times that one of its threads saw another thread's write or
 * arrival, where an order or a scope was stated. When a race is reported, the likeliest of them
 * shows which side lacks which order or scope. Nothing here decides whether there is a race.
 */
#ifndef CUEMU_CHECK_HANDOVER_H
#define CUEMU_CHECK_HANDOVER_H

#include "base/text.h"
#include "check/state.h"

struct handover_side {
    const struct cuemu_site *site;
    const char *name; /* "atomic store" */
    stamp_t stamp;
    enum cuemu_order order;
    enum cuemu_scope scope;
};

struct handover {
    struct handover_side write, read;
    bool is_barrier;        /* an arrival and a wait, whose orders only PTX can state */
    bool gathers;           /* the write is one of many, as on a counter, and stands for them all */
    unsigned fenced_levels; /* how many scopes a fence after the read has acquired from */
};

struct handover_side handover_side_of(const struct thread *thread, const struct cuemu_site *site,
                                      const char *name, enum cuemu_order order,
                                      enum cuemu_scope scope);

void handover_note(const struct thread *reader, const struct handover *handover);

/* The running thread's atomic or volatile read is about to see this write. */
void handover_note_read(const struct thread *reader, const struct access *read, stamp_t write);
void handover_note_fence(const struct thread *thread, enum cuemu_scope level);

enum handover_verdict { HANDOVER_NONE, HANDOVER_LIKELY, HANDOVER_CERTAIN };

/* Adds notes to the running thread's race, and to the hint the sentence that mends them. */
enum handover_verdict handover_explain(const struct thread *thread, const struct conflict *conflict,
                                       struct finding *finding, struct text *hint);

void handover_finish_block(struct block *block);

#endif
