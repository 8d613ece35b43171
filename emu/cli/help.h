/* help.h - the text of --help, on standard output. */
#ifndef CUEMU_CLI_HELP_H
#define CUEMU_CLI_HELP_H

#include "session/options.h"

/* One line for each option, up to `count` or to a NULL flag. */
void help_print_options(const struct option_help *table, size_t count);

/* The options and values of job/request.h, for a command to print after its own usage. */
void help_print_run_options(void);

#endif
