/* cuda_profiler_api.h - a name under which programs look for cudaProfilerStart. */
#ifndef CUEMU_CUDA_CUDA_PROFILER_API_H
#define CUEMU_CUDA_CUDA_PROFILER_API_H

#include "cuda_runtime_api.h"

#endif
