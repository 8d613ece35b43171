/* device_launch_parameters.h - a name under which programs look for a part of cuda_runtime.h. */
#ifndef CUEMU_CUDA_DEVICE_LAUNCH_PARAMETERS_H
#define CUEMU_CUDA_DEVICE_LAUNCH_PARAMETERS_H

#include "cuda_runtime.h"

#endif
