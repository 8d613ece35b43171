/* schedules.h - `cuemu run --schedules`: which results and findings depend on the order of threads.
 *
 * Seed 0 runs first, as an ordinary run, and every other seed is held against it. So searches over
 * separate ranges of seeds share one reference.
 */
#ifndef CUEMU_JOB_SCHEDULES_H
#define CUEMU_JOB_SCHEDULES_H

#include "job/job.h"
#include "session/seeds.h"

/* Each returns the exit status. */
int schedules_try_kernel(struct job *job);
int schedules_try_program(const char *path, const struct request *request);

/* The rest is what those two share: how the seeds have differed, and the report on that. */

enum { SEEDS_LISTED = 12 };

struct variation {
    const char *what;    /* interned: "out differs" */
    struct text example; /* lines on the first seed that showed it */
    struct text flags;   /* what its replay needs besides the seed */
    uint64_t seeds[SEEDS_LISTED];
    uint64_t seed_count, last_seed;
    struct place place; /* of a finding that comes or goes */
    bool is_harmless;   /* it is reported, but fails nothing */
};

/* Start from {.request = request, .session = session}. */
struct schedules {
    const struct request *request;
    struct session *session; /* gathers the findings of every seed, and the failures */
    size_t reference_count;  /* how many of them are seed 0's */
    struct map gathered;     /* those findings, by name */
    struct variation *variations;
    size_t variation_count;
    struct seeds seeds;
    uint64_t tried, differing;
    bool seed_differs;
    bool is_interrupted; /* a client sets it if the current seed could not be tried to its end */
};

/* From now on Ctrl-C ends the search rather than the process. */
void schedules_catch_interrupt(void);
bool schedules_was_interrupted(void);

/* Moves on to the next seed. False when there is none, or after Ctrl-C. */
bool schedules_next(struct schedules *schedules);

/* Records that the current seed shows this variation. If no earlier seed has, returns it for the
 * caller to fill in; else NULL. */
__attribute__((format(printf, 3, 4))) struct variation *
schedules_note(struct schedules *schedules, bool is_harmless, const char *format, ...);

/* Takes the findings of seed 0, which must be in the session's list. */
void schedules_set_reference(struct schedules *schedules);

/* Notes the findings that only one of this seed and seed 0 has, and moves the new ones, with what
 * was left unchecked, to the session. Call session_flush after it. */
void schedules_take_findings(struct schedules *schedules, struct finding_list *findings);

/* Notes whether two outputs have different lines, or the same ones in another order. */
void schedules_compare_output(struct schedules *schedules, const struct text *reference,
                              const struct text *output);

/* Prints the report, fails the session if a seed differed, and frees the variations. */
void schedules_finish(struct schedules *schedules);

#endif
