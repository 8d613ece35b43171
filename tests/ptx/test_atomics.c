/* Atomics with an order and a scope: their results, from C and C++, and beside the host. */
#include "support/support.h"

static void every_form_matches_the_recording(void **state)
{
    const struct outcome run = CUEMU("run", "tests/ptx/programs/atomics.cu", *state, "--strict");
    assert_status(run, 0);
    assert_same_text(recording_in("tests/ptx/programs/atomics.recorded"), run.out);
}

static void the_builtins_work_in_plain_c(void **state)
{
    (void)state;
    static const char *const schedules[] = {"--seed=0", "--seed=1", "--seed=3", "--jobs=2"};
    for (size_t i = 0; i < sizeof schedules / sizeof *schedules; i++) {
        const struct outcome run = CUEMU("run", "tests/ptx/programs/ordered.c", "--grid", "3",
                                         "--block", "40", "--strict", schedules[i]);
        assert_status(run, 0);
        assert_string_equal(run.out, "7140 7140 2 -60 -119 44\n");
    }
}

static void flags_of_system_scope_reach_the_host(void **state)
{
    (void)state;
    const struct outcome run = CUEMU("run", "tests/ptx/programs/host_flag.cu", "--strict");
    assert_status(run, 0);
    assert_string_equal(run.out, "42\n");
}

static void an_order_that_the_operation_cannot_have_is_refused(void **state)
{
    (void)state;
    const char *const source =
        scratch_file("k.cu", "__global__ void k(int *p)\n"
                             "{\n"
                             "    const int seen = __nv_atomic_load_n(p, __NV_ATOMIC_RELEASE);\n"
                             "    __nv_atomic_store_n(p, seen, __NV_ATOMIC_ACQ_REL);\n"
                             "}\n");
    const struct outcome build = CUEMU("cc", source, "-o", scratch_path("k.so"));
    assert_status(build, 2);
    assert_contains(build.err, "k.cu:3:40: error: an atomic load cannot release");
    assert_contains(build.err, "k.cu:4:24: error: an atomic store cannot acquire");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_form_matches_the_recording, "-O0"),
        cmocka_unit_test_prestate(every_form_matches_the_recording, "-O2"),
        cmocka_unit_test(the_builtins_work_in_plain_c),
        cmocka_unit_test(flags_of_system_scope_reach_the_host),
        cmocka_unit_test(an_order_that_the_operation_cannot_have_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
