/* A C++ test whose kernel is linked in, and whose second test fails on purpose. */
#include <cuemu/cmocka.h>

static void run_saxpy(void **state, int count)
{
    auto *gpu = static_cast<cuemu *>(*state);
    const float x[] = {1, 2}, sum[] = {4, 8};
    auto *data = static_cast<float *>(cuemu_upload(gpu, x, sizeof x));
    const cuemu_launch launch = {"saxpy", {1}, {4}, 0, {CUEMU_ARGS(count, 3.0, data, data)}};
    assert_cuemu_clean(gpu, &launch);
    assert_cuemu_equal(gpu, data, sum, 2);
}

static void passes(void **state)
{
    run_saxpy(state, 2);
}

static void fails(void **state)
{
    run_saxpy(state, 3);
}

int main()
{
    const CMUnitTest tests[] = {cuemu_unit_test(passes), cuemu_unit_test(fails)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
