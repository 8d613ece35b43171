/* cuemu.CUDAKernel under Octave. */
#include "support/support.h"

#include <string.h>

static void a_chunked_loop_and_its_mistakes(void **state)
{
    (void)state;
    if (!have_program("octave-cli"))
        skip();
    const char *source = scratch_file("it's a \"$x\".cu", file_contents("tests/matlab/chunks.cu"));
    scratch_file("source.txt", source);
    struct outcome outcome = RUN("octave-cli", "-qfH", "--path", build_path("share/cuemu/matlab"),
                                 "--path", "tests/matlab", "--eval",
                                 formatted("chunks(fileread('%s'))", scratch_path("source.txt")));
    assert_status(outcome, 0);
    assert_golden(outcome.out, "tests/matlab/chunks.out");
}

static void ptx_runs_with_a_source_or_a_prototype(void **state)
{
    (void)state;
    if (!have_program("octave-cli"))
        skip();
    struct outcome outcome = RUN("octave-cli", "-qfH", "--path", build_path("share/cuemu/matlab"),
                                 "--path", "tests/matlab", "--eval",
                                 "from_ptx('tests/cli/kernels.ptx', 'tests/cli/kernels_ptx.cu')");
    assert_status(outcome, 0);
    assert_golden(outcome.out, "tests/matlab/from_ptx.out");
}

static void the_manuals_example_works(void **state)
{
    (void)state;
    if (!have_program("octave-cli"))
        skip();
    const char *example = strstr(file_contents("docs/matlab.md"), "k = cuemu.CUDAKernel");
    struct outcome outcome = RUN("octave-cli", "-qfH", "--path", build_path("share/cuemu/matlab"),
                                 "--eval", formatted("%.*s", (int)strcspn(example, "`"), example));
    assert_status(outcome, 0);
    assert_contains(outcome.out, "11   22   33   44");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chunked_loop_and_its_mistakes),
        cmocka_unit_test(ptx_runs_with_a_source_or_a_prototype),
        cmocka_unit_test(the_manuals_example_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
