#include <cuemu/cmocka.h>

static void saxpy_adds(void **state)
{
    struct cuemu *gpu = *state;
    const float x[] = {1, 2, 3}, y[] = {10, 20, 30}, sum[] = {12, 24, 36};
    assert_cuemu(gpu, cuemu_load(gpu, "saxpy.so"));
    float *in = cuemu_upload(gpu, x, sizeof x), *out = cuemu_upload(gpu, y, sizeof y);
    struct cuemu_launch launch = {.grid = {1}, .block = {32}, .args = {CUEMU_ARGS(3, 2, in, out)}};
    assert_cuemu_clean(gpu, &launch);
    assert_cuemu_near(gpu, out, sum, 3, 1e-6, 0);
}

static void saxpy_needs_n_elements(void **state)
{
    struct cuemu *gpu = *state;
    assert_cuemu(gpu, cuemu_load(gpu, "saxpy.so"));
    float *data = cuemu_upload(gpu, (float[64]){0}, 64 * sizeof(float));
    struct cuemu_launch launch = {
        .grid = {3}, .block = {32}, .args = {CUEMU_ARGS(64, 2, data, data)}};
    assert_cuemu_same_under_schedules(gpu, &launch, 10);
    launch.args[0] = CUEMU_ARG(65);
    assert_cuemu_finding(gpu, &launch, "out-of-bounds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cuemu_unit_test(saxpy_adds),
        cuemu_unit_test(saxpy_needs_n_elements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
