/* error_text.c - the names and strings of CUDA's error codes. */
#include "base/alloc.h"

#include <cuemu/cuda/cuda_runtime_api.h>

static const struct description {
    cudaError_t code;
    const char *name, *string;
} descriptions[] = {
#define CUEMU_ERROR(name, number, string) {name, #name, string},
#include <cuemu/runtime/errors.h>
#undef CUEMU_ERROR
};

static const struct description *describe(cudaError_t code)
{
    static const struct description unknown = {cudaErrorUnknown, "unrecognized error code",
                                               "unrecognized error code"};
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        if (descriptions[i].code == code)
            return &descriptions[i];
    return &unknown;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return describe(error)->name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe(error)->string;
}
