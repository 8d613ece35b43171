/* output_files.h - keeping a command's output files from destroying its inputs. */
#ifndef CUEMU_JOB_OUTPUT_FILES_H
#define CUEMU_JOB_OUTPUT_FILES_H

#include "job/request.h"

/* Refuses an output that is the target or other source code, and a report that is a data file of
 * the same run. */
bool output_files_check(const struct request *request, struct error *error);

#endif
