/* Named barriers, clusters and shared addresses, against what a GPU printed for the same programs.
 *
 * The first line of each recording names the card. To record again, build the program with
 * `nvcc -arch=sm_90`. The findings are in tests/findings.
 */
#include "support/support.h"

#include <string.h>

static const char *recording(const char *name)
{
    return strchr(file_contents(formatted("tests/ptx/programs/%s.out", name)), '\n') + 1;
}

static const char *built(const char *name, const char *level)
{
    const char *const program = scratch_path(formatted("%s%s", name, level));
    assert_status(CUEMU("cc", level, formatted("tests/ptx/programs/%s.cu", name), "-o", program),
                  0);
    return program;
}

static void check_clean_run(const char *program, const char *options)
{
    const struct outcome run = RUN("env", formatted("CUEMU_OPTIONS=%s", options), program);
    assert_status(run, 0);
    assert_same_text(recording("clusters"), run.out);
    assert_lacks(run.err, "warning");
}

static void every_form_gives_the_gpus_results_in_any_schedule(void **state)
{
    (void)state;
    const char *const program = built("clusters", "-O2");
    check_clean_run(program, "--seed 0");
    check_clean_run(program, "--seed 1");
    check_clean_run(program, "--seed 3");
    check_clean_run(program, "--check none");
    check_clean_run(program, "--multiprocessors 1");
}

static void the_runtime_answers_as_a_gpus_does(void **state)
{
    (void)state;
    const struct outcome run = RUN(built("cluster_launches", "-O0"));
    assert_same_text(recording("cluster_launches"), run.out);
    assert_golden(run.err, "tests/ptx/programs/cluster_launches.report");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_gpus_results_in_any_schedule),
        cmocka_unit_test(the_runtime_answers_as_a_gpus_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
