/* ptx_source.h - a .ptx file on its way through the translator to GCC. */
#ifndef CUEMU_CC_PTX_SOURCE_H
#define CUEMU_CC_PTX_SOURCE_H

#include "cc/build.h"

/* The file's text, without what editors and NVRTC put around it. Refuses what is no text. */
bool ptx_source_read(const char *path, struct text *text, struct error *error);

/* Appends its kernels' symbols, and gives its .target unless `target` is NULL. */
bool ptx_source_survey(const char *path, struct words *kernels, struct arch *target,
                       struct error *error);

/* Gives C for the file, or for build->ptx_kernel alone, and gives the flags to compile that with.
 * They borrow from the build's, and are not to be freed. */
bool ptx_source_translate(const struct build *build, const char *path, struct text *source,
                          struct nvcc_flags *flags, struct error *error);

/* Adds the flags that bound the time, the memory and the output of each of GCC's stages. */
void ptx_source_add_limits(struct words *command);

/* False, with that as the error, if the compiler's messages say that it ran into one of those. */
bool ptx_source_check_messages(const struct process *process, struct error *error);

#endif
