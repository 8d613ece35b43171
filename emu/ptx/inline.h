/* inline.h - the asm statements of one source file, as C statements.
 *
 * They are given in the source's order, since one may use a register that an earlier one declared.
 * Such registers, and the carry flag, are kept for each thread by the emulator.
 */
#ifndef CUEMU_PTX_INLINE_H
#define CUEMU_PTX_INLINE_H

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"

/* Operand %N is the variable with this prefix and N, which the caller declares. */
#define PTX_OPERAND "cuemu_asm_"

struct ptx_inline_operand {
    char constraint;     /* h, r, l, q, f, d or n */
    const char *literal; /* of an n, if it is a plain number; else NULL */
};

struct ptx_inline;

/* The headers that the code needs are added to `headers`. */
struct ptx_inline *ptx_inline_create(struct words *headers);
void ptx_inline_destroy(struct ptx_inline *unit);

/* The C type of an operand's variable, or NULL if PTX has no such constraint. */
const char *ptx_inline_type(char constraint);

/* Appends one line of C. */
bool ptx_inline_translate(struct ptx_inline *unit, const char *text,
                          const struct ptx_inline_operand *operands, size_t count,
                          struct text *code, struct error *error);

#endif
