/* Misuses of asynchronous copies, cache hints, wmma and vector loads, each beside its correct twin.
 */
#include "support/emulator.h"

static void run_twins(const char *kernel)
{
    emulator_open("");
    int *data = emulator_zeros(256);
    LAUNCH(kernel, 1, 64, data, 0);
    assert_silent();
    LAUNCH(kernel, 1, 64, data, 1);
}

static const char *finding_of(const char *kernel, const char *kind)
{
    run_twins(kernel);
    return assert_error(kind, kernel)->message;
}

static void changed_sources_are_found(void **state)
{
    (void)state;
    static const char *const kernels[] = {"own_source", "group_source", "source_after_barrier"};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        run_twins(kernels[i]);
        assert_contains(assert_error("race", kernels[i])->hint, "after the wait");
    }
}

static void hints_need_global_memory(void **state)
{
    (void)state;
    assert_contains(finding_of("load_shared", "invalid-pointer"),
                    "__ldg needs an address in global");
    assert_contains(finding_of("store_local", "invalid-pointer"), "local array 'own'");
    assert_contains(finding_of("ptx_shared", "invalid-pointer"), "ld.global.nc");
}

static void stale_loads_are_found(void **state)
{
    (void)state;
    run_twins("stale");
    assert_contains(assert_warning("race", "stale")->message, "which this launch has written");
}

static void early_reads_are_found(void **state)
{
    (void)state;
    static const char *const kernels[] = {"no_wait", "no_commit", "two_stages", "group_stages",
                                          "barrier_before_wait"};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        assert_contains(finding_of(kernels[i], "race"), "races with an asynchronous copy");
}

static void misused_fragments_are_found(void **state)
{
    (void)state;
    assert_contains(finding_of("unset_accumulator", "uninitialized"), "never set");
    assert_contains(finding_of("two_matrices", "api-misuse"), "different matrices");
}

enum { WRITTEN = 3, LANES = 4 };

static int *partly_written(void)
{
    int *const data = cuemu_alloc(emulator_open(""), LANES * sizeof *data);
    LAUNCH("fill", 1, WRITTEN, data);
    return data;
}

static void a_skipped_lane_may_be_unwritten(void **state)
{
    (void)state;
    static const char *const kernels[] = {"guarded_copy", "guarded_half", "guarded_ptx",
                                          "guarded_shuffle", "guarded_call"};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        const int *const data = partly_written();
        int *const out = emulator_zeros(1);
        LAUNCH(kernels[i], 1, 1, out, data, WRITTEN);
        assert_silent();
        assert_int_equal(emulator_read(out), WRITTEN);
    }
}

static void a_lane_that_is_always_used_may_not(void **state)
{
    (void)state;
    static const char *const kernels[] = {"unguarded_call", "unguarded_shuffle",
                                          "unguarded_conversion"};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        const int *const data = partly_written();
        LAUNCH(kernels[i], 1, 1, emulator_zeros(1), data, WRITTEN);
        assert_error("uninitialized", kernels[i]);
    }
}

static int use_default_build(void **state)
{
    (void)state;
    emulator_use("tests/intrinsics/misuses.cu", "-O0");
    return 0;
}

static int use_optimized_build(void **state)
{
    (void)state;
    emulator_use("tests/intrinsics/misuses.cu", "-O2");
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(early_reads_are_found),
        cmocka_unit_test(changed_sources_are_found),
        cmocka_unit_test(hints_need_global_memory),
        cmocka_unit_test(stale_loads_are_found),
        cmocka_unit_test(a_skipped_lane_may_be_unwritten),
        cmocka_unit_test(a_lane_that_is_always_used_may_not),
        cmocka_unit_test(misused_fragments_are_found),
    };
    return cmocka_run_group_tests(tests, use_default_build, emulator_close) |
           cmocka_run_group_tests(tests, use_optimized_build, emulator_close);
}
