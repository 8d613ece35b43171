/* driver_functions.h - a name under which programs look for the runtime's types. */
#ifndef CUEMU_CUDA_DRIVER_FUNCTIONS_H
#define CUEMU_CUDA_DRIVER_FUNCTIONS_H

#include "driver_types.h"

#endif
