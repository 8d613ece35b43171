/* setup.h - from a command line to a GPU and the code that it is to run. */
#ifndef CUEMU_GPU_SETUP_H
#define CUEMU_GPU_SETUP_H

#include "cc/gpu_code.h"
#include "cc/nvcc_flags.h"
#include "gpu/driver.h"
#include "job/job.h"

/* Start from {0}. It must stay where it is. */
struct setup {
    /* The caller's, whose storage it shares. A source target without --cc gets the GPU's
     * capability, so that both sides see one __CUDA_ARCH__. */
    struct request request;
    struct nvcc_flags compile_flags;
    struct driver driver;
    struct gpu_code code;
    struct job *job; /* NULL if the target's main is to run */
};

/* Call setup_free whether or not it succeeds. */
bool setup_prepare(struct setup *setup, const struct request *request, struct error *error);
void setup_free(struct setup *setup);

/* "NVIDIA H200 (capability 9.0, nvcc 13.0.88)". Interned. */
const char *setup_label(const struct setup *setup);

#endif
