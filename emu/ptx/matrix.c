#include "ptx/matrix.h"

#include "base/text.h"

#include <cuemu/device/math_calls.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define TYPE_ENTRY(name, bits) {#name, bits},
static const struct {
    const char *name;
    unsigned bits;
} types[] = {CUEMU_MATRIX_TYPES(TYPE_ENTRY)};

struct ptx_matrix ptx_matrix_shape(struct ptx_match *match)
{
    return (struct ptx_matrix){.m = ptx_match_number(match, "shape.m"),
                               .n = ptx_match_number(match, "shape.n"),
                               .k = ptx_match_number(match, "shape.k")};
}

enum cuemu_matrix_type ptx_matrix_type(struct ptx_match *match, const char *group)
{
    const char *const name = ptx_match_text(match, group);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(types[i].name, name) == 0)
            return i;
    internal_error("a row gives a matrix a type that it cannot have");
}

static enum cuemu_rounding rounding_named(const char *name)
{
    return strcmp(name, "rz") == 0   ? CUEMU_ROUND_rz
           : strcmp(name, "rm") == 0 ? CUEMU_ROUND_rd
           : strcmp(name, "rp") == 0 ? CUEMU_ROUND_ru
                                     : CUEMU_ROUND_rn;
}

unsigned ptx_matrix_options(struct ptx_match *match, enum cuemu_matrix_type operands)
{
    switch (operands) {
    case CUEMU_MATRIX_f64:
        return rounding_named(ptx_match_text(match, "round")) << CUEMU_MATRIX_ROUNDING_SHIFT;
    case CUEMU_MATRIX_b1:
        return strcmp(ptx_match_text(match, "op"), "xor") == 0 ? CUEMU_MATRIX_XOR : 0;
    case CUEMU_MATRIX_s8:
    case CUEMU_MATRIX_u8:
    case CUEMU_MATRIX_s4:
    case CUEMU_MATRIX_u4:
        return ptx_match_number(match, "satfinite") ? CUEMU_MATRIX_SATURATE : 0;
    default:
        return 0;
    }
}

bool ptx_matrix_fits(struct ptx_match *match, const char *operand, unsigned elements,
                     enum cuemu_matrix_type type, struct error *error)
{
    char name[32];
    snprintf(name, sizeof name, "%s.count", operand);
    const long given = ptx_match_number(match, name);
    const long needed = type == CUEMU_MATRIX_f64 ? elements : elements * types[type].bits / 32;
    return given == needed ||
           FAIL(error, "with this shape and type, operand %s has %ld register%s, not %ld", operand,
                needed, text_plural(needed), given);
}

void ptx_matrix_define(struct ptx_match *match, const struct ptx_matrix *form)
{
    ptx_match_define(match, "form", "0x%" PRIx64 "ull",
                     CUEMU_MATRIX_FORM(form->m, form->n, form->k, form->a, form->b, form->c,
                                       form->d, form->flags));
}
