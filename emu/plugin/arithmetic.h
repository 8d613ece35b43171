/* arithmetic.h - a GPU's results where C leaves them undefined or x86 gives others.
 *
 * That is conversions from floating point, division by zero and by -1, shifts by too much, and the
 * bits of a float NaN. Signed overflow wraps by a compiler flag.
 */
#ifndef CUEMU_PLUGIN_ARITHMETIC_H
#define CUEMU_PLUGIN_ARITHMETIC_H

#include "gcc.h"

/* The statements must be numbered. */
void rewrite_arithmetic(const std::vector<gimple *> &statements);

#endif
