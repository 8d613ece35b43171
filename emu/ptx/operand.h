/* operand.h - operands as C expressions.
 *
 * Each function returns text in the arena, or NULL after filling writer->error. One that gives a
 * statement includes its semicolon.
 */
#ifndef CUEMU_PTX_OPERAND_H
#define CUEMU_PTX_OPERAND_H

#include "ptx/writer.h"

/* A register that is wider than the type is cut when read, and extended when written. */
const char *ptx_read(struct ptx_writer *writer, const struct ptx_value *value,
                     const struct ptx_type *type);
const char *ptx_assign(struct ptx_writer *writer, const struct ptx_value *target,
                       const struct ptx_type *type, const char *code);

/* A generic pointer to void. */
const char *ptx_address(struct ptx_writer *writer, const struct ptx_value *value,
                        enum ptx_space space);

const char *ptx_number_in_c(struct ptx_writer *writer, struct ptx_number number,
                            const struct ptx_type *type);

/* The same bits in another type, cut or extended by the sign of `from`. */
const char *ptx_convert(struct ptx_writer *writer, const char *code, const struct ptx_type *from,
                        const struct ptx_type *to);

/* NULL, with the error filled, if the name is not declared. */
struct ptx_symbol *ptx_find(struct ptx_writer *writer, const char *name);

/* The scalar parameter that [name] stands for, which is held like a register; else NULL. */
struct ptx_symbol *ptx_scalar_parameter(struct ptx_writer *writer, const struct ptx_value *value);

/* In instruction.c, since special registers are rows. */
const char *ptx_read_special(struct ptx_writer *writer, const struct ptx_value *value,
                             const struct ptx_type *type);

#endif
