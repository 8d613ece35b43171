/* The instructions that only compute: held to results recorded on a GPU, and refused where their
 * modifiers do not go together. docs/arithmetic.md says how the recordings are made.
 */

#include "support/support.h"

/* The unit's flags must change nothing, so it is built with those that would change most. */
static void every_form_matches_the_recording(void **state)
{
    (void)state;
    struct outcome run = CUEMU("run", "tests/intrinsics/sweep.cu", "-arch=sm_90", "--use_fast_math",
                               "--fmad=false", "-DTABLE=\"../ptx/scalar/forms.h\"", "--check",
                               "none", "--", "check", "tests/ptx/scalar/forms.recorded");
    assert_lacks(run.out, "FAILED");
    assert_contains(run.out, " rows match");
    assert_status(run, 0);
}

static void products_are_fused_where_ptxas_fuses_them(void **state)
{
    struct outcome run = CUEMU("run", "tests/ptx/scalar/fusing.cu", "-arch=sm_90", *state);
    assert_status(run, 0);
    assert_same_text(recording_in("tests/ptx/scalar/fusing.recorded"), run.out);
}

static void fp8_conversions_match_the_recording(void **state)
{
    (void)state;
    struct outcome run = CUEMU("run", "tests/intrinsics/fp8.cu", "--strict");
    assert_status(run, 0);
    assert_same_text(recording_in("tests/intrinsics/fp8.recorded"), run.out);
}

static void fp8_values_are_given_and_shown_as_numbers(void **state)
{
    (void)state;
    const char *source =
        scratch_file("widen.cu", "#include <cuda_fp8.h>\n"
                                 "__global__ void widen(__nv_fp8x2_e4m3 pair, __nv_fp8_e4m3 *in,\n"
                                 "                      __nv_fp8_e5m2 *out)\n"
                                 "{\n"
                                 "    __nv_fp8_e5m2 twice(2 * (float)in[threadIdx.x]);\n"
                                 "    out[threadIdx.x] = twice;\n"
                                 "}\n");
    struct outcome run =
        run_program("break 6\nrun\nprint twice\nprint in[1]\nprint twice * 2\n",
                    (const char *const[]){build_path("bin/cuemu"), "debug", source, "--grid", "1",
                                          "--block", "2", "--arg", "pair=0", "--arg",
                                          "in=0.75,-448", "--arg", "out=empty:2", NULL});
    assert_contains(run.out, "$1 = 1.5\n");
    assert_contains(run.out, "$2 = -448\n");
    assert_contains(run.out, "$3 = 3\n");

    run = CUEMU("run", source, "--grid", "1", "--block", "2", "--arg", "pair=0", "--arg",
                "in=1,500", "--arg", "out=empty:2");
    assert_status(run, 2);
    assert_contains(run.err, "does not fit fp8 e4m3, whose largest value is 448");
}

static void modifiers_that_do_not_go_together_are_refused(void **state)
{
    static const char *const mistakes[][2] = {
        {"add.ftz.f64 d, d, d;", ".ftz does not go with .f64"},
        {"setp.ltu.s32 p, r, r;", ".ltu does not compare .s32"},
        {"setp.lo.f32 p, r, r;", ".lo does not compare .f32"},
        {"setp.lt.b32 p, r, r;", ".lt does not compare .b32"},
        {"setp.lt.and.s32 p, r, r;", "a predicate goes with .and, .or or .xor"},
        {"cvt.rn.ftz.f64.s32 d, r;", ".ftz is for conversions to and from .f32"},
        {"vadd.u32.u32.u32 r, r.b4, r;", ".b4 selects no bytes or halves here"},
        {"vadd.u32.u32.u32 r, r.b10, r;", "one byte or half of an operand"},
        {"vadd.u32.u32.u32.add r, r, r;", "a fourth operand goes with"},
        {"vadd2.u32.u32.u32 r, r.h1, r, r;", "needs 2 lanes, as in .h10"},
        {"vadd4.u32.u32.u32 r.h1, r, r, r;", "the result's lanes are bytes"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        const char *path =
            scratch_file("mistake.ptx",
                         formatted(".version 8.0\n.target sm_90\n.address_size 64\n"
                                   ".entry k() { .reg .b32 r; .reg .f64 d; .reg .pred p;\n%s\n}\n",
                                   mistakes[i][0]));
        struct outcome run = CUEMU("run", path, "--grid", "1", "--block", "1");
        assert_status(run, 2);
        assert_contains(run.err, "mistake.ptx:5");
        assert_contains(run.err, mistakes[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_matches_the_recording),
        cmocka_unit_test_prestate(products_are_fused_where_ptxas_fuses_them, "-O0"),
        cmocka_unit_test_prestate(products_are_fused_where_ptxas_fuses_them, "-O2"),
        cmocka_unit_test(fp8_conversions_match_the_recording),
        cmocka_unit_test(fp8_values_are_given_and_shown_as_numbers),
        cmocka_unit_test(modifiers_that_do_not_go_together_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
