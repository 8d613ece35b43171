/* A warp's matrix instructions. */
#include "ptx/matrix.h"
#include "ptx/rows/refine.h"

enum { LANES = 32, LANES_OF_QUAD = 8 };

static bool refine_product(struct ptx_match *match, struct error *error)
{
    struct ptx_matrix form = ptx_matrix_shape(match);
    form.a = ptx_matrix_type(match, "A");
    form.b = ptx_matrix_type(match, "B");
    form.c = ptx_matrix_type(match, "C");
    form.d = ptx_matrix_type(match, "D");
    form.flags = ptx_matrix_options(match, form.a);
    if (ptx_group_is(match, "alayout", "col"))
        form.flags |= CUEMU_MATRIX_TRANSPOSE_A;
    if (ptx_group_is(match, "blayout", "row"))
        form.flags |= CUEMU_MATRIX_TRANSPOSE_B;
    ptx_matrix_define(match, &form);
    const unsigned lanes = form.a == CUEMU_MATRIX_f16 && form.k == 4 ? LANES_OF_QUAD : LANES;
    return ptx_matrix_fits(match, "d", form.m * form.n / lanes, form.d, error) &&
           ptx_matrix_fits(match, "a", form.m * form.k / lanes, form.a, error) &&
           ptx_matrix_fits(match, "b", form.n * form.k / lanes, form.b, error) &&
           ptx_matrix_fits(match, "c", form.m * form.n / lanes, form.c, error);
}

#define PRODUCT(form, operands, capability)                                                        \
    {                                                                                              \
        "mma sync aligned " form, operands, "cuemu_rt_mma($site, $form, $d, $a, $b, $c);",         \
            capability, refine_product                                                             \
    }
#define SHAPES(shapes) "shape=" shapes " alayout=row blayout=col "
#define QUADS "shape=m8n8k4 alayout=row|col blayout=row|col "
#define TYPES(sums, operands) "D=" sums " A=" operands " B=" operands " C=" sums
#define REGISTERS(d, c) "={d}:" d "*, {a}:b32*, {b}:b32*, {c}:" c "*"

#define HALVES(shapes, operands, capability)                                                       \
    PRODUCT(shapes TYPES("f16", operands), REGISTERS("b32", "b32"), capability)
#define FLOATS(shapes, operands, capability)                                                       \
    PRODUCT(shapes TYPES("f32", operands), REGISTERS("f32", "f32"), capability)
#define DOUBLES(shapes, capability)                                                                \
    PRODUCT(SHAPES(shapes) "~round=@round " TYPES("f64", "f64"),                                   \
            "={d}:f64*, {a}:f64*, {b}:f64*, {c}:f64*", capability)
#define INTEGERS(shapes, operands, capability)                                                     \
    PRODUCT(SHAPES(shapes) "?satfinite " TYPES("s32", operands), REGISTERS("s32", "s32"),          \
            capability)
#define BITS(shapes, operations, capability)                                                       \
    PRODUCT(SHAPES(shapes) TYPES("s32", "b1") " op=" operations " popc", REGISTERS("s32", "s32"),  \
            capability)

#define MATRICES " sync aligned m8n8 x=x1|x2|x4 ?trans ?space=@shared b16"

static const struct ptx_row rows[] = {
    HALVES(QUADS, "f16", 70),
    FLOATS(QUADS, "f16", 70),
    PRODUCT(QUADS "D=f32 A=f16 B=f16 C=f16", REGISTERS("f32", "b32"), 70),
    HALVES(SHAPES("m16n8k8"), "f16", 75),
    FLOATS(SHAPES("m16n8k8"), "f16", 75),
    HALVES(SHAPES("m16n8k16"), "f16", 80),
    FLOATS(SHAPES("m16n8k16"), "f16", 80),
    FLOATS(SHAPES("m16n8k8|m16n8k16"), "bf16", 80),
    FLOATS(SHAPES("m16n8k4|m16n8k8"), "tf32", 80),
    HALVES(SHAPES("m16n8k16|m16n8k32"), "e4m3|e5m2", 89),
    FLOATS(SHAPES("m16n8k16|m16n8k32"), "e4m3|e5m2", 89),
    DOUBLES("m8n8k4", 80),
    DOUBLES("m16n8k4|m16n8k8|m16n8k16", 90),
    INTEGERS("m8n8k16", "s8|u8", 75),
    INTEGERS("m16n8k16|m16n8k32", "s8|u8", 80),
    INTEGERS("m8n8k32", "s4|u4", 75),
    INTEGERS("m16n8k32|m16n8k64", "s4|u4", 80),
    BITS("m8n8k128", "xor", 75),
    BITS("m8n8k128|m16n8k128|m16n8k256", "xor|and", 80),
    {"ldmatrix" MATRICES, "={d}:b32*x, [a]",
     "cuemu_rt_ldmatrix($site, ${x.count}, $trans, $d, $a);", 75},
    {"stmatrix" MATRICES, "[a], {b}:b32*x", "cuemu_rt_stmatrix($site, ${x.count}, $trans, $b, $a);",
     90},
    {"movmatrix sync aligned m8n8 trans b16", "=d:b32, a:b32", "cuemu_rt_movmatrix($site, $a)", 75},
};

PTX_TABLE(mma);
