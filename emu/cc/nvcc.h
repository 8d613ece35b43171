/* nvcc.h - building sources for a real GPU, with the nvcc on PATH or in CUEMU_NVCC. */
#ifndef CUEMU_CC_NVCC_H
#define CUEMU_CC_NVCC_H

#include "cc/gpu_code.h"
#include "cc/nvcc_flags.h"

struct nvcc_build {
    const char *const *sources; /* in a library a .c file is device code; PTX is taken as it is */
    size_t source_count;
    const struct nvcc_flags *flags; /* those of the emulator's build */
    const char *include_directory;  /* the folder that holds cuemu/kernel.h */
    bool is_program;
    bool verbose; /* print each command */
};

/* `instantiate` names an instance of a kernel template that the code must have, or is NULL.
 * nvcc's own messages go to standard error. */
bool nvcc_compile(const struct nvcc_build *build, const char *instantiate, struct gpu_code *code,
                  struct error *error);

#endif
