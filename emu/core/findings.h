/* findings.h - a launch's findings: folding repeats, counting threads, dropping what only follows.
 *
 * A launch keeps every distinct finding. The device's list decides which to keep for the report.
 *
 *     if (findings_is_new(thread, &key))
 *         findings_submit(thread, &key, findings_create(thread, &key, "..."));
 */
#ifndef CUEMU_CORE_FINDINGS_H
#define CUEMU_CORE_FINDINGS_H

#include "core/state.h"

/* Findings are one if these agree, with sites compared by line and in either order. */
struct tally_key {
    enum finding_kind kind;
    enum severity severity;
    const struct cuemu_site *site;  /* NULL: the kernel's own line */
    const struct region *region;    /* may be NULL */
    const struct cuemu_site *other; /* may be NULL */
    enum access_kind access;        /* of a bad access: a line's read and its write are two */
};

struct tally {
    struct finding *finding;
    uint64_t key, twin_key; /* its own, and that of the other severity */
    uint64_t object, lines[2];
    bool is_side_effect; /* a race that says nothing new beside another on its object */
    /* For a finding that is worded by all its repeats together: see check/overrun_hint.h. */
    void (*conclude)(const struct launch *launch, struct tally *tally);
    struct region region;
    int64_t lowest, highest;
};

/* False if its kind is not checked, or if it is listed already: then the thread is counted. */
bool findings_is_new(struct thread *thread, const struct tally_key *key);

/* Whether its kind is checked, and it is not listed with either severity. */
bool findings_is_unseen(const struct thread *thread, const struct tally_key *key);

/* A finding with the thread, its place, its callers and the launch filled in. */
__attribute__((format(printf, 3, 4), returns_nonnull)) struct finding *
findings_create(const struct thread *thread, const struct tally_key *key, const char *format, ...);

/* Where the kernel made the call that the running thread is in; NULL if it is in none. Keep it for
 * a finding that is made after that call has returned, and let it replace the finding's callers. */
const struct cuemu_site *findings_kernel_call(void);
void findings_set_call(struct finding *finding, const struct cuemu_site *call);

/* Takes the finding. findings_submit then lets the observer stop the launch. */
struct tally *findings_list(struct thread *thread, const struct tally_key *key,
                            struct finding *finding);
void findings_submit(struct thread *thread, const struct tally_key *key, struct finding *finding);
void findings_show(struct thread *thread, const struct cuemu_site *site,
                   const struct finding *finding);

/* All of a finding whose words are fixed, if it is new. The last two may be NULL. */
void findings_report(struct thread *thread, const struct tally_key *key, const char *message,
                     const char *hardware, const char *hint);

/* Shows the finding to the observer without listing it, and takes it. */
void findings_announce(struct thread *thread, const struct cuemu_site *site,
                       struct finding *finding);

struct tally *findings_find(const struct thread *thread, const struct tally_key *key);

/* Makes this the launch's status, if it has none yet. */
void findings_set_status(const struct thread *thread, enum launch_status status);

/* The same number for the same object in every launch of a kernel. */
uint64_t findings_object(const struct region *region);

/* Words what depends on all repeats, and drops each finding that another explains. */
void findings_conclude(struct launch *launch);

/* Hands the findings to the device. */
void findings_publish(struct launch *launch);
void findings_clear(struct launch *launch);

#endif
