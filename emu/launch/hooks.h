/* hooks.h - which checks and device calls answer each event of the core. */
#ifndef CUEMU_LAUNCH_HOOKS_H
#define CUEMU_LAUNCH_HOOKS_H

#include "core/hooks.h"

extern const struct core_hooks hooks_table;

#endif
