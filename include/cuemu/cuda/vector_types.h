/* vector_types.h - a name under which programs look for float4 and its kin. */
#ifndef CUEMU_CUDA_VECTOR_TYPES_H
#define CUEMU_CUDA_VECTOR_TYPES_H

#include <cuemu/device/vector_types.h>

#endif
