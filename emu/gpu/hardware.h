/* hardware.h - a prepared job, launched on the real GPU. */
#ifndef CUEMU_GPU_HARDWARE_H
#define CUEMU_GPU_HARDWARE_H

#include "cc/gpu_code.h"
#include "gpu/driver.h"
#include "job/job.h"

/* Fill in the first members and leave the rest zero. */
struct hardware_run {
    const struct driver *driver;
    const struct gpu_code *code;
    /* Uploaded to an emulated device. Pointers among the results are given as that device's
     * addresses, and one that leads into no buffer as never written. */
    const struct job *job;
    unsigned char filler; /* what memory holds that the command line leaves unwritten */
    struct text *printed; /* receives what the kernel prints; NULL leaves it on standard output */

    int fault;             /* the CUDA error that refused or ended the launch, or 0 */
    struct array *results; /* in the order of job->buffers; NULL after a fault */
};

/* False if cuemu could not do the job. A kernel that faults is true. */
bool hardware_launch(struct hardware_run *run, struct error *error);
void hardware_free(struct hardware_run *run);

#endif
