/* suppress.h - a file of rules that hide known findings.
 *
 * A line is one rule: one or more of kind=, kernel=, file= and function=, each with a shell
 * pattern, all of which must match. Words are quoted as in a shell, and # starts a comment.
 */
#ifndef CUEMU_REPORT_SUPPRESS_H
#define CUEMU_REPORT_SUPPRESS_H

#include "base/error.h"
#include "report/finding.h"

struct suppression {
    char *kind, *kernel, *file, *function; /* NULL matches anything */
    const char *path;                      /* interned; where the rule was written */
    unsigned line;
};

/* Start from {0}. */
struct suppressions {
    struct suppression *rules;
    size_t count;
};

/* Adds the file's rules. After a failure none of them has been added. */
bool suppressions_load(struct suppressions *suppressions, const char *path, struct error *error);

/* The first rule that hides the finding, or NULL. */
const struct suppression *suppressions_match(const struct suppressions *suppressions,
                                             const struct finding *finding);
void suppressions_free(struct suppressions *suppressions);

#endif
