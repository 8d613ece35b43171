/* schedules.h - the ways in which other seeds have differed from seed 0, and the report on them. */
#ifndef CUEMU_JOB_SCHEDULES_H
#define CUEMU_JOB_SCHEDULES_H

#include "job/request.h"
#include "session/session.h"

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

/* Start from {.options = options, .session = session}. */
struct survey {
    const struct request *request;
    struct session *session; /* gathers the findings of every seed, and the failures */
    size_t reference_count;  /* how many of them are seed 0's */
    struct map gathered;     /* those findings, by name */
    struct variation *variations;
    size_t variation_count;
    uint64_t seed; /* the one being tried */
    uint64_t tried, differing;
    uint64_t next; /* how many of the request's seeds have been handed out */
    bool seed_differs;
    bool is_interrupted; /* a client sets it if the current seed could not be tried to its end */
};

/* From now on Ctrl-C ends the search rather than the process. */
void survey_catch_interrupt(void);
bool survey_was_interrupted(void);

/* Moves on to the next seed. False when there is none, or after Ctrl-C. */
bool survey_next(struct survey *survey);

/* Records that the current seed shows this variation. If no earlier seed has, returns it for the
 * caller to describe; else NULL. */
__attribute__((format(printf, 3, 4))) struct variation *
survey_note(struct survey *survey, bool is_harmless, const char *format, ...);

/* Takes the findings of seed 0, which must be in the session's list. */
void survey_set_reference(struct survey *survey);

/* Notes the findings that only one of this seed and seed 0 has, and moves the new ones, with what
 * was left unchecked, to the session. Call session_flush after it. */
void survey_take_findings(struct survey *survey, struct finding_list *findings);

/* Notes whether two outputs have different lines, or the same ones in another order. */
void survey_compare_output(struct survey *survey, const struct text *reference,
                           const struct text *output);

/* Prints the report, fails the session if a seed differed, and frees the survey. */
void survey_finish(struct survey *survey);

#endif
