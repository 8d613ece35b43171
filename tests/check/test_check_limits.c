/* A check that is cut short says so, and no number of warnings hides an error. */
#include "support/emulator.h"

#include <string.h>

static struct cuemu *open_with(const char *options)
{
    emulator_use("tests/check/limit_kernels.c", "-O0");
    return emulator_open(options);
}

/* So many blocks leave few bits for times. The step limit ends the launch in its first block. */
static void running_out_of_times_is_reported(void **state)
{
    (void)state;
    struct cuemu *const gpu = open_with("--max-steps 4000000");
    LAUNCH("fences_for_ever", INT32_MAX, 1, emulator_zeros(1));
    assert_contains(cuemu_report(gpu, CUEMU_JSON), "its later races may be missed");
}

static void unwritten_bytes_that_lose_their_mark_are_reported(void **state)
{
    (void)state;
    struct cuemu *const gpu = open_with("");
    void *const record = cuemu_alloc(gpu, 2 * sizeof(int));
    cuemu_fill(gpu, record, 0, sizeof(int));
    LAUNCH("copies_record", 1, 1, emulator_zeros(2), record);
    assert_null(strstr(cuemu_report(gpu, CUEMU_JSON), "count as written"));
    LAUNCH("copies_record", 1, 1, emulator_zeros(64 << 20), record);
    assert_contains(cuemu_report(gpu, CUEMU_JSON), "count as written");
}

static void errors_come_through_a_thousand_warnings(void **state)
{
    (void)state;
    struct cuemu *const gpu = open_with("");
    LAUNCH("fails_after_many_warnings", 1, 2, emulator_zeros(1));
    size_t errors = 0;
    for (size_t i = 0; i < cuemu_finding_count(gpu); i++)
        errors += cuemu_get_finding(gpu, i)->is_error;
    assert_true(cuemu_finding_count(gpu) >= 1000);
    assert_int_equal(errors, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_out_of_times_is_reported),
        cmocka_unit_test(unwritten_bytes_that_lose_their_mark_are_reported),
        cmocka_unit_test(errors_come_through_a_thousand_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, emulator_close);
}
