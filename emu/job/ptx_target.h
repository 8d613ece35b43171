/* ptx_target.h - what is special about a .ptx file as a TARGET: only the chosen kernel is built,
 * and its names and types come from --prototype. */
#ifndef CUEMU_JOB_PTX_TARGET_H
#define CUEMU_JOB_PTX_TARGET_H

#include "job/request.h"
#include "symbols/library.h"

/* Sets *symbol, for the caller to free, to that of the kernel that --kernel names, or of a launch's
 * only one. It stays NULL if all are wanted. */
bool ptx_target_choose_kernel(const struct request *request, char **symbol, struct error *error);

/* With several kernels in the library, those that the source lacks stay as they are. */
bool ptx_target_apply_prototype(const struct request *request, struct library *library,
                                struct error *error);

#endif
