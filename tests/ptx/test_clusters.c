/* Named barriers, clusters and shared addresses, against what a GPU printed for the same programs.
 *
 * The first line of each recording names the card. To record again, build the program with
 * `nvcc -arch=sm_90`. The findings are in tests/findings.
 */
#include "support/support.h"

static const char *recording(const char *name)
{
    return recording_in(formatted("tests/ptx/programs/%s.out", name));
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

static int build_schedules(void **state)
{
    (void)state;
    assert_status(
        CUEMU("cc", "tests/ptx/programs/cluster_schedules.cu", "-o", scratch_path("schedules.so")),
        0);
    return 0;
}

/* What a clean run prints. */
static const char *output_of(struct outcome run)
{
    assert_status(run, 0);
    return run.out;
}

#define LAUNCH(kernel, ...)                                                                        \
    output_of(CUEMU("run", scratch_path("schedules.so"), "--kernel", kernel, __VA_ARGS__))

static const char *sums(const char *seed, const char *jobs)
{
    return LAUNCH("sum_in_turns", "--grid", "64", "--block", "32", "--arg", "sums=empty:64",
                  "--arg", "turns=100", "--print", "sums", "--seed", seed, "--jobs", jobs);
}

static void workers_keep_a_clusters_own_order(void **state)
{
    (void)state;
    const char *const ascending = sums("0", "1"), *const shuffled = sums("3", "1");
    assert_string_not_equal(ascending, shuffled);
    assert_same_text(ascending, sums("0", "3"));
    assert_same_text(shuffled, sums("3", "3"));
}

static const char *marks(const char *blocks, const char *seed)
{
    return LAUNCH("mark_blocks", "--grid", "4,2,2", "--cluster", "2,1,2", "--block", "1", "--arg",
                  "marks=zeros:16", "--print", "marks", "--only-blocks", blocks, "--seed", seed);
}

static void chosen_blocks_bring_their_clusters(void **state)
{
    (void)state;
    assert_same_text("marks = {1, 2, 1, 2, 1, 2, 1, 2, 3, 4, 3, 4, 3, 4, 3, 4}\n",
                     marks("0-15", "5"));
    assert_same_text("marks = {0, 0, 1, 2, 0, 0, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0}\n",
                     marks("11", "1"));
    assert_same_text("marks = {1, 2, 0, 0, 0, 0, 1, 2, 3, 4, 0, 0, 0, 0, 3, 4}\n",
                     marks("7-9", "4"));
}

static void a_grid_barrier_orders_a_clusters_blocks(void **state)
{
    (void)state;
    assert_same_text("out = {1, 0, 3, 2}\n",
                     LAUNCH("swap_by_grid_barriers", "--cooperative", "--grid", "4", "--block", "1",
                            "--arg", "out=empty:4", "--print", "out"));
}

static void a_variable_has_one_offset_in_every_kernel(void **state)
{
    (void)state;
    static const char *const wanted[] = {"0, 64, 80, 0", "0, 48, 64, 80", "48, 0, 64, 80",
                                         "0, 64, 80, 0"};
    for (int i = 0; i < 4; i++)
        assert_same_text(formatted("out = {%s}\n", wanted[i]),
                         LAUNCH(formatted("offsets<%d>", i), "--grid", "1", "--block", "1", "--arg",
                                "out=zeros:4", "--print", "out"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_gpus_results_in_any_schedule),
        cmocka_unit_test(the_runtime_answers_as_a_gpus_does),
        cmocka_unit_test(workers_keep_a_clusters_own_order),
        cmocka_unit_test(chosen_blocks_bring_their_clusters),
        cmocka_unit_test(a_grid_barrier_orders_a_clusters_blocks),
        cmocka_unit_test(a_variable_has_one_offset_in_every_kernel),
    };
    return cmocka_run_group_tests(tests, build_schedules, NULL);
}
