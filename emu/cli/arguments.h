/* arguments.h - giving a job's parameters and variables their values. */
#ifndef CUEMU_CLI_ARGUMENTS_H
#define CUEMU_CLI_ARGUMENTS_H

#include "cli/job.h"

/* Fills job->buffers from --arg, --const and the kernel's defaults. */
bool arguments_read(struct job *job, struct error *error);

/* Interned. One that the source leaves unnamed is called arg0, arg1 and so on. */
const char *arguments_parameter_name(const struct kernel *kernel, unsigned index);

/* Adds " --arg NAME=VALUE" with a value that suits the type, for a launch of that many threads. */
void arguments_suggest(struct text *text, const char *name, const struct type *type,
                       uint64_t threads);

#endif
