/* properties.h - what the emulated device says of itself, for the capability in force. */
#ifndef CUEMU_CUDART_PROPERTIES_H
#define CUEMU_CUDART_PROPERTIES_H

#include "cudart/call.h"

struct cudaDeviceProp properties_get(void);

#endif
