/* gpu.h - the same kernel on a real GPU, and how its results differ from the emulator's.
 *
 * nvcc builds the GPU's code and the driver is loaded at run time, so cuemu itself needs neither.
 * Each function reports on standard error and returns the exit status.
 */
#ifndef CUEMU_GPU_GPU_H
#define CUEMU_GPU_GPU_H

#include "data/compare_lines.h"
#include "job/request.h"

/* `cuemu run --device gpu`. */
int gpu_run(const struct request *request);

/* `cuemu compare`. */
int gpu_compare(const struct request *request, const struct line_rules *rules);

#endif
