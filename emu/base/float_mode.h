/* float_mode.h - keeping the host's floating-point environment apart from the device's.
 *
 * A GPU rounds to nearest, keeps denormals and never traps, whatever the host has chosen, and it
 * raises none of the host's exception flags. A mode holds all of these, for one host thread.
 *
 *     const struct float_mode host = float_mode_reset();
 *     ...
 *     float_mode_restore(&host);
 */
#ifndef CUEMU_BASE_FLOAT_MODE_H
#define CUEMU_BASE_FLOAT_MODE_H

#include <fenv.h>
#include <stdint.h>

struct float_mode {
#ifdef __x86_64__
    uint32_t sse;
    uint16_t x87_control, x87_flags;
#else
    fenv_t environment;
#endif
};

/* Gives this thread the defaults of IEEE 754, and returns the mode that it had. */
struct float_mode float_mode_reset(void);

void float_mode_restore(const struct float_mode *mode);

#endif
