/* footprint.h - the bytes that a launch has read and written, for the runtime. */
#ifndef CUEMU_LAUNCH_FOOTPRINT_H
#define CUEMU_LAUNCH_FOOTPRINT_H

#include "check/footprint.h"

#endif
