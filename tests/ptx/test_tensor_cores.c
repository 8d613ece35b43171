/* The matrix instructions, held to results recorded on a GPU, and the forms that are refused.
 * docs/tensor-cores.md says how the recording is made.
 */
#include "support/support.h"

#include "base/alloc.h"

#include <string.h>

static void every_form_matches_the_recording(void **state)
{
    (void)state;
    const char *const program = scratch_path("tensor_cores");
    assert_status(CUEMU("cc", "-gencode", "arch=compute_90a,code=sm_90a",
                        "tests/ptx/programs/tensor_cores.cu", "-o", program),
                  0);
    const char *const recorded = recording_in("tests/ptx/programs/tensor_cores.recorded");
    static const char *const options[] = {"CUEMU_OPTIONS=--strict",
                                          "CUEMU_OPTIONS=--strict --seed 3 --jobs 2"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const struct outcome run = RUN("env", options[i], program);
        assert_status(run, 0);
        assert_same_text(recorded, run.out);
    }
}

static void impossible_forms_are_refused_at_their_line(void **state)
{
    (void)state;
    static const struct {
        const char *instruction, *reason;
    } forms[] = {
        {"wgmma.fence.sync.aligned", "wgmma needs the target sm_90a"},
        {"setmaxnreg.dec.sync.aligned.u32 40", "setmaxnreg needs the target sm_90a"},
        {"mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%0}, {%0,%0}, {%0,%0}, {%0,%0}, "
         "%0, 0",
         ".sp"},
        {"mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%0}, {%0,%0}, {%0,%0}, {%0,%0}",
         "operand a has 4 registers, not 2"},
        {"wmma.load.a.sync.aligned.row.m16n16k16.f16 {%0}, [%1]",
         "operand r has 8 registers, not 1"},
        {"wgmma.mma_async.sync.aligned.m64n40k32.s32.s8.s8 {%0}, %1, %1, 1", "a multiple of 16"},
    };
    const char *source = "";
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        source = formatted(
            "%s__global__ void k%zu(int r, long p) { asm(\"%s;\" : \"+r\"(r) : \"l\"(p)); }\n",
            source, i, forms[i].instruction);
    const struct outcome build =
        CUEMU("cc", scratch_file("forms.cu", source), "-o", scratch_path("forms.so"));
    assert_status(build, 2);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *const error = strstr(build.err, formatted("forms.cu:%zu:", i + 1));
        assert_non_null(error);
        assert_contains(formatted("%.*s", (int)strcspn(error, "\n"), error), forms[i].reason);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_matches_the_recording),
        cmocka_unit_test(impossible_forms_are_refused_at_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
