/* Runs that keep several host threads busy in the emulator, for ThreadSanitizer above all. */
#include "support/support.h"

static int build(void **state)
{
    (void)state;
    assert_status(CUEMU("cc", "tests/threads/threads.cu", "-o", scratch_path("threads")), 0);
    return 0;
}

static struct outcome play(const char *scene, int jobs)
{
    return RUN("env", formatted("CUEMU_OPTIONS=--jobs %d", jobs), scratch_path("threads"), scene);
}

static void late_findings_are_the_same_with_workers(void **state)
{
    (void)state;
    const struct outcome alone = play("workers", 1), shared = play("workers", 4);
    assert_contains(alone.err, "error[race]");
    assert_contains(alone.err, "error[out-of-bounds]");
    assert_same_text(alone.err, shared.err);
    assert_same_text(alone.out, shared.out);
}

static void host_threads_each_release_a_kernel(void **state)
{
    (void)state;
    const struct outcome outcome = play("host_threads", 2);
    assert_status(outcome, 0);
    assert_contains(outcome.err, "no findings in 8 launches");
    assert_same_text("....", replaced(outcome.out, "total 2064337, waited 1, calls 1\n", "."));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_findings_are_the_same_with_workers),
        cmocka_unit_test(host_threads_each_release_a_kernel),
    };
    return cmocka_run_group_tests(tests, build, NULL);
}
