/* driver_types.h - the CUDA runtime's types. Programs test for this guard, so it keeps its name. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__

#include <cuemu/runtime/texture_types.h>
#include <cuemu/runtime/types.h>

#endif
