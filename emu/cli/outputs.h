/* outputs.h - keeping a command's output files from destroying its inputs. */
#ifndef CUEMU_CLI_OUTPUTS_H
#define CUEMU_CLI_OUTPUTS_H

#include "cli/run_options.h"

/* Refuses an output that is the target or other source code, and a report that is a data file of
 * the same run. */
bool outputs_check(const struct run_options *options, struct error *error);

#endif
