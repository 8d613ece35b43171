/* fast_math.h - what nvcc's --ftz and --use_fast_math do to arithmetic on floats. */
#ifndef CUEMU_PLUGIN_FAST_MATH_H
#define CUEMU_PLUGIN_FAST_MATH_H

#include "gcc.h"

struct fast_math_choice {
    bool flushes;   /* subnormal operands and results are zero */
    bool functions; /* sinf is __sinf, and so on */
    bool division;  /* x / y is __fdividef(x, y) */
};

void choose_fast_math(fast_math_choice choice);

/* Whether the statement does, if it computes with floats: by --ftz, or as an instruction with .ftz.
 */
bool flushes_subnormals(const gimple *statement);

/* Call it after rewrite_arithmetic, whose tests then see the final values, and before
 * rewrite_calls. */
void rewrite_fast_math(const std::vector<gimple *> &statements);

#endif
