/* export.h - findings for programs: cuemu's own JSON, and SARIF 2.1.0. docs/reports.md has both.
 */
#ifndef CUEMU_REPORT_EXPORT_H
#define CUEMU_REPORT_EXPORT_H

#include "report/report.h"

/* Each gives a document in UTF-8 that ends in a newline, for the caller to free. */
char *export_json(const struct report *report);
char *export_sarif(const struct report *report);

/* Whether the file holds such a document, of either kind. */
bool export_is_report_file(const char *path);

#endif
