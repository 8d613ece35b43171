/* rules.h - each kind of finding and failure, described for a reader who has only a SARIF log. */
#ifndef CUEMU_REPORT_RULES_H
#define CUEMU_REPORT_RULES_H

#include "report/report.h"

struct rule {
    const char *summary, *description, *help;
};

const struct rule *rules_for_finding(enum finding_kind kind);
const struct rule *rules_for_failure(enum failure_kind kind);

#endif
