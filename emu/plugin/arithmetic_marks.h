/* arithmetic_marks.h - how a statement may round, which depends on the function that it was
 * written in and must outlive that function's being inlined.
 */
#ifndef CUEMU_PLUGIN_ARITHMETIC_MARKS_H
#define CUEMU_PLUGIN_ARITHMETIC_MARKS_H

#include "gcc.h"

struct arithmetic_mark {
    bool may_fuse;       /* false for __fmul_rn and the like */
    bool is_instruction; /* of PTX, which --ftz and --use_fast_math leave alone */
    bool has_ftz;        /* the instruction's own */
    bool is_approximate; /* a division or a root that is one instruction on a GPU */
};

/* Marks the statements of the current function, before others are inlined into it. */
void mark_arithmetic();

/* For all device functions, once they are prepared and before their statements are numbered. */
void collect_arithmetic_marks(const std::vector<tree> &functions);

/* All false for a statement that has been made since. */
arithmetic_mark arithmetic_mark_of(const gimple *statement);

void copy_arithmetic_mark(const gimple *to, const gimple *from);

#endif
