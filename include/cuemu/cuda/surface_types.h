/* surface_types.h - a name under which programs look for the runtime's types. */
#ifndef CUEMU_CUDA_SURFACE_TYPES_H
#define CUEMU_CUDA_SURFACE_TYPES_H

#include "driver_types.h"

#endif
