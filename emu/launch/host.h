/* host.h - what a whole program's runtime needs of the engine, beside launching. */
#ifndef CUEMU_LAUNCH_HOST_H
#define CUEMU_LAUNCH_HOST_H

#include "core/signal_context.h"
#include "launch/faults.h"
#include "launch/host_constants.h"

#endif
