/* The wmma instructions. */
#include "ptx/matrix.h"
#include "ptx/rows/refine.h"

enum { LANES = 32, HALVES_OF_OPERAND = 16 };

static bool holds(struct ptx_match *match, const char *operand, const struct ptx_matrix *form,
                  enum cuemu_matrix_role role, enum cuemu_matrix_type type, struct error *error)
{
    const unsigned height = role == CUEMU_MATRIX_B ? form->k : form->m;
    const unsigned width = role == CUEMU_MATRIX_A ? form->k : form->n;
    const bool repeats = role != CUEMU_MATRIX_ACCUMULATOR && type == CUEMU_MATRIX_f16;
    return ptx_matrix_fits(match, operand, repeats ? HALVES_OF_OPERAND : height * width / LANES,
                           type, error);
}

static bool refine_move(struct ptx_match *match, struct error *error)
{
    const char letter = *ptx_match_text(match, "matrix");
    const enum cuemu_matrix_role role = letter == 'a'   ? CUEMU_MATRIX_A
                                        : letter == 'b' ? CUEMU_MATRIX_B
                                                        : CUEMU_MATRIX_ACCUMULATOR;
    struct ptx_matrix form = ptx_matrix_shape(match);
    form.a = form.b = form.c = form.d = ptx_matrix_type(match, "A");
    if (ptx_group_is(match, "layout", "col"))
        form.flags |= CUEMU_MATRIX_BY_COLUMNS;
    if (!ptx_match_number(match, "stride.given"))
        form.flags |= CUEMU_MATRIX_PACKED;
    ptx_matrix_define(match, &form);
    ptx_match_define(match, "role", "%d", role);
    return holds(match, "r", &form, role, form.a, error);
}

static bool refine_with(struct ptx_match *match, enum cuemu_matrix_type operands,
                        struct error *error)
{
    struct ptx_matrix form = ptx_matrix_shape(match);
    form.a = form.b = operands;
    form.c = ptx_matrix_type(match, "C");
    form.d = ptx_matrix_type(match, "D");
    form.flags = CUEMU_MATRIX_WMMA | ptx_matrix_options(match, operands);
    ptx_matrix_define(match, &form);
    return holds(match, "d", &form, CUEMU_MATRIX_ACCUMULATOR, form.d, error) &&
           holds(match, "a", &form, CUEMU_MATRIX_A, operands, error) &&
           holds(match, "b", &form, CUEMU_MATRIX_B, operands, error) &&
           holds(match, "c", &form, CUEMU_MATRIX_ACCUMULATOR, form.c, error);
}

/* A product of halves names only the types of its sums. */
static bool refine_halves(struct ptx_match *match, struct error *error)
{
    return refine_with(match, CUEMU_MATRIX_f16, error);
}

static bool refine_product(struct ptx_match *match, struct error *error)
{
    const enum cuemu_matrix_type operands = ptx_matrix_type(match, "A");
    if (operands != ptx_matrix_type(match, "B"))
        return FAIL(error, "wmma needs one type for A and B");
    return refine_with(match, operands, error);
}

#define K16 "m16n16k16|m32n8k16|m8n32k16"
#define ANY "row|col"

#define MOVE(matrix, layouts, shapes, types)                                                       \
    " matrix=" matrix " sync ?aligned layout=" layouts " shape=" shapes                            \
    " ?space=global|@shared A=" types
#define LOAD(matrix, layouts, shapes, types, held, capability)                                     \
    {                                                                                              \
        "wmma load" MOVE(matrix, layouts, shapes, types), "={r}:" held "*, [p], ?stride:u32",      \
            "cuemu_rt_load_fragment($site, $form, $role, $r, $p, $stride);", capability,           \
            refine_move                                                                            \
    }
#define SUMS(shapes, type, held, capability)                                                       \
    LOAD("c", ANY, shapes, type, held, capability),                                                \
    {                                                                                              \
        "wmma store" MOVE("d", ANY, shapes, type), "[p], {r}:" held "*, ?stride:u32",              \
            "cuemu_rt_store_fragment($site, $form, $r, $p, $stride);", capability, refine_move     \
    }

#define PRODUCT(form, d, operands, c, capability, refine)                                          \
    {                                                                                              \
        "wmma mma sync ?aligned " form,                                                            \
            "={d}:" d "*, {a}:" operands "*, {b}:" operands "*, {c}:" c "*",                       \
            "cuemu_rt_mma($site, $form, $d, $a, $b, $c);", capability, refine                      \
    }
#define LAYOUTS "alayout=" ANY " blayout=" ANY " "
#define HALVES(d, held_d, c, held_c)                                                               \
    PRODUCT(LAYOUTS "shape=" K16 " D=" d " C=" c, held_d, "b32", held_c, 70, refine_halves)
#define TYPED(form, sums, operands, held, capability)                                              \
    PRODUCT(form " D=" sums " A=" operands " B=" operands " C=" sums, sums, held, sums,            \
            capability, refine_product)

static const struct ptx_row rows[] = {
    LOAD("a|b", ANY, K16, "f16", "b32", 70),
    LOAD("a|b", ANY, K16, "s8|u8", "b32", 72),
    LOAD("a|b", ANY, K16, "bf16", "b32", 80),
    LOAD("a|b", ANY, "m16n16k8", "tf32", "b32", 80),
    LOAD("a|b", ANY, "m8n8k4", "f64", "f64", 80),
    LOAD("a", "row", "m8n8k32", "s4|u4", "b32", 75),
    LOAD("b", "col", "m8n8k32", "s4|u4", "b32", 75),
    LOAD("a", "row", "m8n8k128", "b1", "b32", 75),
    LOAD("b", "col", "m8n8k128", "b1", "b32", 75),
    SUMS(K16, "f16", "b32", 70),
    SUMS(K16, "f32", "f32", 70),
    SUMS(K16, "s32", "s32", 72),
    SUMS("m16n16k8", "f32", "f32", 80),
    SUMS("m8n8k4", "f64", "f64", 80),
    SUMS("m8n8k32|m8n8k128", "s32", "s32", 75),
    HALVES("f16", "b32", "f16", "b32"),
    HALVES("f16", "b32", "f32", "f32"),
    HALVES("f32", "f32", "f16", "b32"),
    HALVES("f32", "f32", "f32", "f32"),
    TYPED(LAYOUTS "shape=" K16, "f32", "bf16", "b32", 80),
    TYPED(LAYOUTS "shape=m16n16k8", "f32", "tf32", "b32", 80),
    TYPED(LAYOUTS "shape=m8n8k4 ~round=@round", "f64", "f64", "f64", 80),
    TYPED(LAYOUTS "shape=" K16 " ?satfinite", "s32", "s8|u8", "b32", 72),
    TYPED("row col shape=m8n8k32 ?satfinite", "s32", "s4|u4", "b32", 75),
    TYPED("op=xor popc row col shape=m8n8k128", "s32", "b1", "b32", 75),
    TYPED("op=and popc row col shape=m8n8k128", "s32", "b1", "b32", 80),
};

PTX_TABLE(wmma);
