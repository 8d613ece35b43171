/* gpu_code.h - what nvcc made of a target: built on the spot, or kept inside the target's own file.
 */
#ifndef CUEMU_CC_GPU_CODE_H
#define CUEMU_CC_GPU_CODE_H

#include "base/error.h"
#include "base/text.h"

#include <jansson.h>

/* Start from {0}. */
struct gpu_code {
    struct text image; /* a fat binary, PTX, or a program's executable */
    /* {"toolkit": "13.0.88", "capability": 90, "kernels": [symbols], "variables": [symbols]} */
    json_t *facts;
};

/* Adds the code to a kernel library or a program that has just been linked. */
bool gpu_code_embed(const struct gpu_code *code, const char *output, struct error *error);

/* The code that `cuemu cc --gpu` put into the file. */
bool gpu_code_extract(const char *path, struct gpu_code *code, struct error *error);
void gpu_code_free(struct gpu_code *code);

/* "" for PTX. */
const char *gpu_code_toolkit(const struct gpu_code *code);
unsigned gpu_code_capability(const struct gpu_code *code);

/* nvcc's symbol for what the emulator's build calls `symbol`, which for plain C is not mangled.
 * NULL unless exactly one fits. The code owns the result. */
const char *gpu_code_kernel(const struct gpu_code *code, const char *symbol);

/* The same for a variable, by its name in the source. `matches` says how many fit. */
const char *gpu_code_variable(const struct gpu_code *code, const char *name, size_t *matches);

#endif
