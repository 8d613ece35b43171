/* report.h - what a run comes to: its findings after suppressions, --strict and the limit. */
#ifndef CUEMU_REPORT_REPORT_H
#define CUEMU_REPORT_REPORT_H

#include "base/text.h"
#include "report/suppress.h"

/* Ways to fail that are a wrong result rather than a fault in the code. */
enum failure_kind { FAILURE_EXPECT, FAILURE_SCHEDULE, FAILURE_COMPARE, FAILURE_KIND_COUNT };

struct failure {
    enum failure_kind kind;
    struct place place;  /* may be unknown */
    const char *message; /* interned */
};

/* Set the first members, then call report_add. It borrows the findings that it is given. */
struct report {
    const struct suppressions *suppressions; /* may be NULL */
    bool strict;
    bool incomplete;     /* the run did not reach its end */
    struct place target; /* stands for a place that is unknown; may be unknown itself */
    const char *root;    /* the folder that paths are relative to; NULL: the working directory */
    const struct failure *failures;
    size_t failure_count;

    const struct finding **findings, **suppressed;
    size_t count, suppressed_count;
    uint64_t dropped;            /* reports past FINDINGS_KEPT */
    struct finding_list missing; /* only its `unchecked` is used */
};

/* Past FINDINGS_KEPT, each error takes the place of the latest warning. */
void report_add(struct report *report, const struct finding_list *list);
void report_free(struct report *report);

/* Whether it is an error, or --strict makes it one. */
bool report_is_error(const struct report *report, const struct finding *finding);
size_t report_count_errors(const struct report *report);

/* Whether the run has failed, whatever else ends it. */
bool report_fails(const struct report *report);

/* Adds a line for each reason, such as "unchecked[race]: ...", after the prefix. */
void report_add_unchecked_lines(const struct report *report, const char *prefix, struct text *out);

const char *failure_kind_name(enum failure_kind kind);

#endif
