/* host_defines.h - a name under which programs look for the qualifiers. */
#ifndef CUEMU_CUDA_HOST_DEFINES_H
#define CUEMU_CUDA_HOST_DEFINES_H

#include <cuemu/device/qualifiers.h>

#endif
