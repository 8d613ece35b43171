/* Loops and waits: those that can never end are findings, and those that are only long are not. */
#include "support/support.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

static const char *built(const char **program, const char *name)
{
    if (!*program) {
        *program = scratch_path(name);
        assert_status(CUEMU("cc", formatted("tests/core/%s.cu", name), "-o", *program), 0);
    }
    return *program;
}

static struct outcome loop(const char *options, const char *name, const char *rounds)
{
    static const char *program;
    return RUN("env", formatted("CUEMU_OPTIONS=%s", options), built(&program, "loops"), name,
               rounds);
}

static struct outcome wait_for(const char *options, const char *scene)
{
    static const char *program;
    return RUN("env", formatted("CUEMU_OPTIONS=%s", options), built(&program, "waits"), scene,
               "200");
}

static void a_loop_that_repeats_itself_is_ended(void **state)
{
    (void)state;
    static const char *const loops[][2] = {
        {"barrier", "(1024 threads"},
        {"callee", "(64 threads"},
        {"shuffle", "(64 threads"},
        {"grid", "(256 threads"},
    };
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        const struct outcome outcome = loop("--jobs 1", loops[i][0], "0");
        assert_status(outcome, 1);
        assert_contains(outcome.err, "error[step-limit]: this loop never ends");
        assert_contains(outcome.err, formatted("// %s\n", loops[i][0]));
        assert_contains(outcome.err, loops[i][1]);
    }
    assert_string_equal(loop("--jobs 3", "callee", "0").err, loop("--jobs 1", "callee", "0").err);
}

static void a_loop_that_only_seems_to_repeat_goes_on(void **state)
{
    (void)state;
    static const char *const loops[][3] = {
        {"in_shared", "100000", "100001\n"},        {"in_global", "100000", "100001\n"},
        {"by_clock", "250000", "250001\n"},         {"for_later_block", "0", "1\n"},
        {"bounded_poll", "17000000", "17000001\n"},
    };
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        const struct outcome outcome = loop("", loops[i][0], loops[i][1]);
        assert_status(outcome, 0);
        assert_string_equal(outcome.out, loops[i][2]);
    }
}

static void a_long_loop_is_shown_once_and_goes_on(void **state)
{
    (void)state;
    const struct outcome outcome = loop("--jobs 2", "fills", "800000");
    assert_status(outcome, 0);
    assert_string_equal(outcome.out, "800001\n");
    const char *const note = strstr(outcome.err, "has long been looping at tests/core/loops.cu:");
    assert_non_null(note);
    assert_contains(note, "in block (0,0,0), thread (0,0,0)");
    assert_lacks(note + 1, "has long been looping");
}

static void the_budget_is_each_threads_own(void **state)
{
    (void)state;
    assert_string_equal(loop("--max-steps 20000", "in_register", "1000").out, "1001\n");
    const struct outcome outcome = loop("--max-steps 20000", "in_register", "20000");
    assert_contains(outcome.err, "the thread is still looping after 20000 steps");
    assert_contains(outcome.err, "(1024 threads");
}

static void a_kernel_waits_while_anything_can_release_it(void **state)
{
    (void)state;
    static const char *const scenes[] = {"thread", "counting", "signal", "process"};
    /* Waiting takes nothing from the budget. */
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        assert_string_equal(wait_for("--max-steps 5000", scenes[i]).out, "cudaSuccess\n");
    static const char *const longer[] = {"noisy", "queries", "other_kernel", "gives_up"};
    for (size_t i = 0; i < COUNT_OF(longer); i++)
        assert_string_equal(wait_for("", longer[i]).out, "cudaSuccess\n");
}

static void a_wait_that_nothing_can_end_is_a_finding(void **state)
{
    (void)state;
    /* A leak checker cannot see into the stack of a thread that is left waiting. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    static const char *const scenes[] = {"idle_thread", "joined", "both_wait"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        assert_contains(wait_for("--max-steps 100000", scenes[i]).err, "error[deadlock]");
    const struct outcome proved = wait_for("", "nobody");
    assert_contains(proved.err, "error[deadlock]");
    assert_lacks(proved.err, "--max-steps");
    assert_string_equal(wait_for("", "nobody_noisy").out, "cudaErrorLaunchTimeout\n");
    unsetenv("ASAN_OPTIONS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_that_repeats_itself_is_ended),
        cmocka_unit_test(a_loop_that_only_seems_to_repeat_goes_on),
        cmocka_unit_test(a_long_loop_is_shown_once_and_goes_on),
        cmocka_unit_test(the_budget_is_each_threads_own),
        cmocka_unit_test(a_kernel_waits_while_anything_can_release_it),
        cmocka_unit_test(a_wait_that_nothing_can_end_is_a_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
