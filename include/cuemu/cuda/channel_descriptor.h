/* channel_descriptor.h - a name under which programs look for a part of cuda_runtime.h. */
#ifndef CUEMU_CUDA_CHANNEL_DESCRIPTOR_H
#define CUEMU_CUDA_CHANNEL_DESCRIPTOR_H

#include "cuda_runtime.h"

#endif
