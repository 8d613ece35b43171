/* host.h - what a whole program's runtime needs of the engine, beside launching. */
#ifndef CUEMU_LAUNCH_HOST_H
#define CUEMU_LAUNCH_HOST_H

#include "check/host_constants.h"
#include "core/faults.h"
#include "core/signal_context.h"

#endif
