/* A device does what it says of itself, whatever the host's settings. */
#include "support/support.h"

#include "base/alloc.h"

static struct outcome show(const char *variable, const char *subject)
{
    static const char *program;
    if (!program) {
        program = scratch_path("device");
        assert_status(CUEMU("cc", "tests/core/device.cu", "-o", program), 0);
    }
    return RUN("env", "-u", "CUDA_VISIBLE_DEVICES", variable, program, subject);
}

static void a_cooperative_grid_fits_the_multiprocessors_reported(void **state)
{
    (void)state;
    static const char *const devices[][2] = {
        {"", "132 of 32, last 131 of 132\n"},
        {"--cc 8.6", "84 of 16, last 83 of 84\n"},
        {"--multiprocessors 3", "3 of 32, last 2 of 3\n"},
    };
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        const struct outcome outcome =
            show(formatted("CUEMU_OPTIONS=%s", devices[i][0]), "multiprocessors");
        assert_string_equal(
            outcome.out,
            formatted("cudaSuccess\ncudaErrorCooperativeLaunchTooLarge\n%s", devices[i][1]));
        assert_contains(outcome.err, "error[launch-config]");
        assert_contains(outcome.err, "--multiprocessors");
    }
    assert_contains(CUEMU("info", "--cc", "9.0", "--multiprocessors", "20").out,
                    " 20, each with 2048 threads");
    assert_status(CUEMU("info", "--cc", "9.0", "--multiprocessors", "0"), 2);
}

static void all_free_memory_can_be_allocated(void **state)
{
    (void)state;
    const struct outcome outcome = show("CUEMU_OPTIONS=", "memory");
    const char *const line = "cudaSuccess 2 cudaErrorMemoryAllocation\n";
    assert_string_equal(outcome.out, formatted("%s%s%s%s", line, line, line, line));
    assert_status(outcome, 0);
}

static void a_list_without_the_device_hides_it(void **state)
{
    (void)state;
    static const char *const hiding[] = {"-1", "", "1", "1,0", "none", "GPU-1234"};
    static const char *const showing[] = {"0", "0,1", "0,-1", "GPU-6375"};
    for (size_t i = 0; i < COUNT_OF(hiding); i++) {
        const struct outcome outcome =
            show(formatted("CUDA_VISIBLE_DEVICES=%s", hiding[i]), "visibility");
        assert_string_equal(outcome.out, "100 cudaErrorNoDevice 0 1\n");
        assert_status(outcome, 0);
    }
    for (size_t i = 0; i < COUNT_OF(showing); i++)
        assert_string_equal(
            show(formatted("CUDA_VISIBLE_DEVICES=%s", showing[i]), "visibility").out,
            "0 cudaSuccess 1 1\n");
}

static void floating_point_modes_stay_on_their_sides(void **state)
{
    (void)state;
    const struct outcome outcome = show("CUEMU_OPTIONS=--jobs 3", "floats");
    assert_string_equal(outcome.out, "0.34\n3eaaaaab 00080000 7f800000 7fffffff\n"
                                     "alike 1, kept 1, flags 0, callback 1\n");
    assert_status(outcome, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cooperative_grid_fits_the_multiprocessors_reported),
        cmocka_unit_test(all_free_memory_can_be_allocated),
        cmocka_unit_test(a_list_without_the_device_hides_it),
        cmocka_unit_test(floating_point_modes_stay_on_their_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
