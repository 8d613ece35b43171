/* A warpgroup's instructions. */
#include "ptx/matrix.h"

enum { THREADS = 128, MOST_COLUMNS = 256, MOST_NARROW_COLUMNS = 32 };

static bool refine_product(struct ptx_match *match, struct error *error)
{
    struct ptx_matrix form = ptx_matrix_shape(match);
    form.a = ptx_matrix_type(match, "A");
    form.b = ptx_matrix_type(match, "B");
    form.c = form.d = ptx_matrix_type(match, "D");
    form.flags = ptx_matrix_options(match, form.a);
    ptx_matrix_define(match, &form);
    const unsigned step = form.d == CUEMU_MATRIX_s32 && form.n > MOST_NARROW_COLUMNS ? 16 : 8;
    if (!form.n || form.n > MOST_COLUMNS || form.n % step)
        return FAIL(error, "wgmma's n is a multiple of 8 up to 256, and for integers beyond 32 a "
                           "multiple of 16");
    return ptx_matrix_fits(match, "d", form.m * form.n / THREADS, form.d, error);
}

#define PRODUCT(form, held, a, given_a, more, options)                                             \
    {                                                                                              \
        "wgmma mma_async sync aligned " form, "+{d}:" held "*, " a ", b:u64, adds:pred" more,      \
            "cuemu_ptx_allow_wgmma(); cuemu_rt_wgmma($site, $form, $d, " given_a                   \
            ", $b, $adds, " options ");",                                                          \
            90, refine_product                                                                     \
    }
#define A_SHARED(form, held, more, options) PRODUCT(form, held, "a:u64", "0, $a", more, options)
#define A_HELD(form, held, more, options) PRODUCT(form, held, "{a}:b32*4", "$a, 0", more, options)

#define PLAIN(form) A_SHARED(form, "s32", "", "1, 1, 0, 0"), A_HELD(form, "s32", "", "1, 1, 0, 0")
#define SCALES ", a_scale:s32, b_scale:s32"
#define SCALED(form, held)                                                                         \
    A_SHARED(form, held, SCALES, "$a_scale, $b_scale, 0, 0"),                                      \
        A_HELD(form, held, SCALES, "$a_scale, $b_scale, 0, 0")
#define TRANSPOSED(form, held)                                                                     \
    A_SHARED(form, held, SCALES ", a_turns:s32, b_turns:s32",                                      \
             "$a_scale, $b_scale, $a_turns, $b_turns"),                                            \
        A_HELD(form, held, SCALES ", b_turns:s32", "$a_scale, $b_scale, 0, $b_turns")

static const struct ptx_row rows[] = {
    TRANSPOSED("shape=m64n#k16 D=f16 A=f16 B=f16", "b32"),
    TRANSPOSED("shape=m64n#k16 D=f32 A=f16 B=f16", "f32"),
    TRANSPOSED("shape=m64n#k16 D=f32 A=bf16 B=bf16", "f32"),
    SCALED("shape=m64n#k8 D=f32 A=tf32 B=tf32", "f32"),
    SCALED("shape=m64n#k32 D=f16 A=e4m3|e5m2 B=e4m3|e5m2", "b32"),
    SCALED("shape=m64n#k32 D=f32 A=e4m3|e5m2 B=e4m3|e5m2", "f32"),
    PLAIN("shape=m64n#k32 ?satfinite D=s32 A=s8|u8 B=s8|u8"),
    PLAIN("shape=m64n#k256 D=s32 A=b1 B=b1 op=and popc"),
    {"wgmma fence sync aligned", "", "cuemu_ptx_allow_wgmma(); cuemu_rt_wgmma_fence($site);", 90},
    {"wgmma commit_group sync aligned", "",
     "cuemu_ptx_allow_wgmma(); cuemu_rt_wgmma_commit($site);", 90},
    {"wgmma wait_group sync aligned", "n:u32",
     "cuemu_ptx_allow_wgmma(); cuemu_rt_wgmma_wait($site, $n);", 90},
    {"setmaxnreg action=dec|inc sync aligned u32", "n:u32",
     "cuemu_ptx_allow_setmaxnreg(); cuemu_rt_setmaxnreg($site, ${action.index}, $n);", 90},
};

PTX_TABLE(wgmma);
