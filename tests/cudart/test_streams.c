/* Work that waits for the host or for other streams, and races between streams. */
#include "support/support.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

static struct outcome play(const char *options, const char *scene, bool is_faulty)
{
    static const char *program;
    if (!program) {
        program = scratch_path("streams");
        assert_status(CUEMU("cc", "tests/cudart/programs/streams.cu", "-o", program), 0);
    }
    const char *const variable = formatted("CUEMU_OPTIONS=%s", options);
    return is_faulty ? RUN("env", variable, program, scene, "faulty")
                     : RUN("env", variable, program, scene);
}

static void check_silent(const char *options, const char *scene, const char *out)
{
    const struct outcome outcome = play(options, scene, false);
    assert_status(outcome, 0);
    assert_string_equal(outcome.out, out);
    assert_contains(outcome.err, "no findings");
}

static void waits_end_when_they_are_released(void **state)
{
    (void)state;
    static const char *const scenes[][2] = {
        {"latch",
         "cudaSuccess\ncudaErrorNotReady\ncudaErrorNotReady\ncudaSuccess\n10\ncudaSuccess\n"},
        {"server", "cudaSuccess\n930\n"},
        {"later_kernel", "8\n"},
        {"released_at_exit", ""},
        {"query_loop", "3\n"},
        {"other_thread", "cudaSuccess\n"},
        {"rally", "20\n"},
        {"flag_by_copy", "8\n"},
        {"flag_first", "8\n"},
        {"flag_for_host", "4\n"},
        {"whole_block", "2\n"},
        {"counter_for_host", ""},
        {"timeout", "5000\n"},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        check_silent("", scenes[i][0], scenes[i][1]);
        check_silent("--seed 5 --cc 7.5 --jobs 3", scenes[i][0], scenes[i][1]);
    }
    check_silent("--check none", scenes[0][0], scenes[0][1]);
}

static void a_host_function_may_wait_for_the_host(void **state)
{
    (void)state;
    check_silent("", "blocked_callback", "9\n");
}

static void a_wait_that_nothing_ends_is_a_deadlock(void **state)
{
    (void)state;
    /* A leak checker runs before the last wait, and cannot see into a waiting kernel's stack. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    static const char *const scenes[] = {"latch", "later_kernel", "released_at_exit", "query_loop"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const struct outcome outcome = play("--max-steps 2000000", scenes[i], true);
        assert_status(outcome, 1);
        assert_contains(outcome.err, "error[deadlock]");
        assert_contains(outcome.err, "cuemu: 1 error in");
    }
    unsetenv("ASAN_OPTIONS");
}

static void each_missing_wait_is_one_race(void **state)
{
    (void)state;
    static const char *const scenes[][2] = {
        {"kernels", "error[race]: kernel twice reads memory that another stream"},
        {"upload", "note: cudaMemcpyAsync writes it"},
        {"overwrite", "error[race]: cudaMemsetAsync writes memory"},
        {"two_values", "error[race]: kernel fill writes memory"},
        {"one_value", "warning[race]: kernel fill writes memory"},
        {"non_blocking", "error[race]: kernel tally atomically updates memory"},
        {"third_stream", "error[race]: cudaMemcpy2DAsync reads memory"},
        {"constant", "error[race]: cudaMemcpyToSymbolAsync writes memory"},
        {"early_free", "error[race]: cudaFreeAsync frees memory"},
        {"graph_nodes", "error[race]: kernel twice reads memory that another node of the graph"},
        {"after_many", "that kernel is launched here (launch 1)"},
        {"rest_of_an_old_write", "that kernel is launched here (launch 1)"},
        {"last_value", "error[race]: cudaMemcpyAsync writes memory"},
        {"common_bytes_agree", "warning[race]: kernel odd_or_even writes memory"},
        {"stream_made_later", "that kernel is launched here (launch 31)"},
        {"non_blocking_made_later", "error[race]: kernel twice reads memory"},
        {"after_being_set_aside", "error[race]: host code reads pinned host memory"},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        check_silent("", scenes[i][0], "");
        const struct outcome outcome = play("", scenes[i][0], true);
        const bool is_warning = scenes[i][1][0] == 'w';
        assert_status(outcome, !is_warning);
        assert_contains(outcome.err, scenes[i][1]);
        assert_contains(outcome.err, is_warning ? "cuemu: 1 warning in" : "cuemu: 1 error in");
    }
}

static void a_race_names_both_launches(void **state)
{
    (void)state;
    assert_golden(play("", "kernels", true).err, "tests/cudart/reports/stream_race.txt");
}

static void random_programs_agree_with_a_model(void **state)
{
    (void)state;
    const char *const program = scratch_path("orders");
    assert_status(CUEMU("cc", "tests/cudart/programs/orders.cu", "-o", program), 0);
    for (int seed = 1; seed <= 12; seed++) {
        const struct outcome clean = RUN(program, formatted("%d", seed), "0");
        assert_string_equal(clean.out, "clean\n");
        assert_contains(clean.err, "no findings");
        const struct outcome racy = RUN(program, formatted("%d", seed), "1");
        assert_status(racy, strcmp(racy.out, "race\n") == 0);
    }
}

static void sharing_without_conflict_is_silent(void **state)
{
    (void)state;
    check_silent("", "harmless", "32\n");
}

static void a_graphs_memory_lives_from_node_to_node(void **state)
{
    (void)state;
    check_silent("", "graph_memory", "16\n");
    assert_contains(play("", "graph_memory", true).err, "error[use-after-free]");
    check_silent("", "freeing_graph", "5\n");
    assert_contains(play("", "freeing_graph", true).err, "error[use-after-free]");
}

static void memory_reached_through_a_struct_is_watched(void **state)
{
    (void)state;
    check_silent("", "held", "3\n");
    assert_contains(play("", "held", true).err, "error[race]: host code reads managed memory");
}

static void a_watch_makes_no_system_call_fail(void **state)
{
    (void)state;
    check_silent("", "system_calls", "65536\n65536\n1\n");
    const struct outcome outcome = play("", "system_calls", true);
    assert_string_equal(outcome.out, "65536\n65536\n1\n");
    assert_contains(outcome.err, "cuemu: 2 errors and 1 warning in");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_end_when_they_are_released),
        cmocka_unit_test(a_host_function_may_wait_for_the_host),
        cmocka_unit_test(a_wait_that_nothing_ends_is_a_deadlock),
        cmocka_unit_test(each_missing_wait_is_one_race),
        cmocka_unit_test(a_race_names_both_launches),
        cmocka_unit_test(random_programs_agree_with_a_model),
        cmocka_unit_test(sharing_without_conflict_is_silent),
        cmocka_unit_test(a_graphs_memory_lives_from_node_to_node),
        cmocka_unit_test(memory_reached_through_a_struct_is_watched),
        cmocka_unit_test(a_watch_makes_no_system_call_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
