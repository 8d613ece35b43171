/* bit_casts.h - keeping in registers the floats that PTX holds in .b32 and .b64 ones.
 *
 * C can only spell such a cast through memory, which is slow without optimization and hides a
 * product from its sum.
 */
#ifndef CUEMU_PLUGIN_BIT_CASTS_H
#define CUEMU_PLUGIN_BIT_CASTS_H

#include "gcc.h"

/* Replaces the current function's calls of the casts in ptx/base.h. */
void expand_bit_casts();

#endif
