/* ptx.h - the PTX instructions that cuemu knows, as C statements. */
#ifndef CUEMU_CC_PTX_H
#define CUEMU_CC_PTX_H

#include <stdbool.h>

#include "base/text.h"

/* Operand %N is the variable with this prefix and N, which holds its bits in 64. */
#define PTX_OPERAND "cuemu_ptx_operand"

/* Appends one line of C that does what the instructions do, or returns false. `constraints` has
 * the letter of each operand, such as 'r' or 'l'. */
bool ptx_translate(const char *instructions, const char *constraints, struct text *code);

#endif
