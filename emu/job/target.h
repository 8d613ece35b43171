/* target.h - from the TARGET of a command line to a library that loads or a program that runs. */
#ifndef CUEMU_JOB_TARGET_H
#define CUEMU_JOB_TARGET_H

#include "job/request.h"
#include "symbols/library.h"

/* Whether the path names a file to compile. */
bool target_is_source(const char *path);
bool target_is_ptx(const char *path);

/* The kernels of a library or a program, after compiling a source target (with --kernel
 * instantiated). The compiler's own messages go to standard error. */
struct library *target_open_library(const struct request *request, struct error *error);

/* The kernel that --kernel names, however its template arguments are spelled; or the only one. */
const struct kernel *target_find_kernel(const struct library *library,
                                        const struct request *request, struct error *error);

/* The path of the executable, after compiling a source target. The caller frees it. */
char *target_program(const struct request *request, struct error *error);

/* Replaces this process with the program at `path`, giving it the options in CUEMU_OPTIONS and the
 * arguments after "--". Returns only if that fails. */
void target_exec(const char *path, const struct request *request, struct error *error);

#endif
