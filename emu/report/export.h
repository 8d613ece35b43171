/* export.h - findings for programs: cuemu's own JSON, and SARIF 2.1.0. docs/findings.md has both.
 */
#ifndef CUEMU_REPORT_EXPORT_H
#define CUEMU_REPORT_EXPORT_H

#include "report/finding.h"

struct report {
    const struct finding *const *findings;
    size_t count;
    const struct finding *const *suppressed;
    size_t suppressed_count;
    uint64_t dropped; /* see struct finding_list */
    bool interrupted; /* the run did not reach its end */
};

/* Each gives a document in UTF-8 that ends in a newline, for the caller to free. */
char *export_json(const struct report *report);
char *export_sarif(const struct report *report);

#endif
