/* properties.h - what the emulated device says of itself, for the capability in force. */
#ifndef CUEMU_RUNTIME_STATE_PROPERTIES_H
#define CUEMU_RUNTIME_STATE_PROPERTIES_H

#include "runtime/state/call.h"

/* In texels. It is more than maxTexture1DLinear says, as on a GPU. */
enum { LONGEST_LINEAR_TEXTURE = 1 << 30 };

struct cudaDeviceProp properties_get(void);

/* False if CUDA_VISIBLE_DEVICES hides the device. As in CUDA, the variable is read once, by the
 * first call. Needs no lock. */
bool properties_device_is_visible(void);

cudaError_t properties_attribute(int *value, enum cudaDeviceAttr attribute);

#endif
