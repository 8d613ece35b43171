/* report_files.h - the files of --json and --sarif: what they may replace, and when. */
#ifndef CUEMU_SESSION_REPORT_FILES_H
#define CUEMU_SESSION_REPORT_FILES_H

#include "report/report.h"
#include "session/options.h"

typedef char *report_exporter(const struct report *report);

/* Refuses an output that would replace source code, or this input, which may be NULL. */
bool report_files_check_output(const char *flag, const char *path, const char *input,
                               struct error *error);

/* Whether both files can be written, and would replace nothing that they should not. */
bool report_files_check(const struct options *options, struct error *error);

/* Replaces an earlier run's reports with empty ones that are marked as incomplete, so that a run
 * which ends early cannot pass for that one. Other files are left alone. The paths are those of
 * these words and of CUEMU_OPTIONS, whatever mistakes stand around them. */
void report_files_withdraw(int argc, char *const *argv);

/* Does nothing if the path is NULL. */
bool report_files_write(const char *path, report_exporter *export, const struct report *report,
                        struct error *error);

#endif
