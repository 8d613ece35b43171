/* cmocka.h - assertions about kernels, for cmocka. Link with -lcuemu -lcmocka.
 *
 * A failure shows the whole report, and the command that opens the same launch in the debugger.
 */
#ifndef CUEMU_CMOCKA_H
#define CUEMU_CMOCKA_H

#include "cuemu.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

/* A test that finds a fresh emulator in *state, which is closed even if the test fails. */
#define cuemu_unit_test(test) cmocka_unit_test_setup_teardown(test, cuemu_setup, cuemu_teardown)

/* A call of <cuemu/cuemu.h> succeeds: assert_cuemu(gpu, cuemu_load(gpu, "kernels.so")). */
#define assert_cuemu(gpu, call) cuemu_check_call((gpu), (call) ? true : false, __FILE__, __LINE__)

/* Each of these three runs the launch. It has no finding, not even a warning. */
#define assert_cuemu_clean(gpu, launch) cuemu_check_clean((gpu), (launch), __FILE__, __LINE__)

/* It has a finding of this kind, such as "race". */
#define assert_cuemu_finding(gpu, launch, kind)                                                    \
    cuemu_check_finding((gpu), (launch), (kind), __FILE__, __LINE__)

/* It has no error, and leaves the same bytes, under each of `count` schedules. */
#define assert_cuemu_same_under_schedules(gpu, launch, count)                                      \
    cuemu_check_schedules((gpu), (launch), (count), __FILE__, __LINE__)

/* A device buffer holds the numbers of the host's array, within atol + rtol * |expected|. */
#define assert_cuemu_near(gpu, device, expected, count, rtol, atol)                                \
    cuemu_check_near((gpu), (device), (expected), (count), CUEMU_ELEMENT(expected), (rtol),        \
                     (atol), __FILE__, __LINE__)
#define assert_cuemu_equal(gpu, device, expected, count)                                           \
    assert_cuemu_near(gpu, device, expected, count, 0, 0)

static inline int cuemu_setup(void **state)
{
    *state = cuemu_open();
    return 0;
}

static inline int cuemu_teardown(void **state)
{
    cuemu_close((struct cuemu *)*state);
    return 0;
}

/* cmocka's own print_error cuts a text off after 1 KiB. */
static inline void cuemu_check_failed(struct cuemu *gpu, const char *why, const char *file,
                                      int line)
{
    fflush(stdout);
    fprintf(stderr, "%s\n%s", why, cuemu_report(gpu, CUEMU_TEXT));
    const char *const command = cuemu_debug_command(gpu);
    if (command)
        fprintf(stderr, "To debug this launch:\n  %s\n", command);
    _fail(file, line);
}

static inline void cuemu_check_call(struct cuemu *gpu, bool succeeded, const char *file, int line)
{
    if (succeeded)
        return;
    fflush(stdout);
    fprintf(stderr, "%s\n", cuemu_error(gpu));
    _fail(file, line);
}

static inline void cuemu_check_clean(struct cuemu *gpu, const struct cuemu_launch *launch,
                                     const char *file, int line)
{
    const enum cuemu_verdict verdict = cuemu_run(gpu, launch);
    cuemu_check_call(gpu, verdict != CUEMU_FAILED, file, line);
    if (verdict != CUEMU_CLEAN)
        cuemu_check_failed(gpu, "the launch is not clean:", file, line);
}

static inline void cuemu_check_finding(struct cuemu *gpu, const struct cuemu_launch *launch,
                                       const char *kind, const char *file, int line)
{
    cuemu_check_call(gpu, cuemu_run(gpu, launch) != CUEMU_FAILED, file, line);
    if (cuemu_find(gpu, kind))
        return;
    char why[128];
    snprintf(why, sizeof why, "the launch has no finding of kind '%.64s'", kind);
    cuemu_check_failed(gpu, why, file, line);
}

static inline void cuemu_check_schedules(struct cuemu *gpu, const struct cuemu_launch *launch,
                                         unsigned count, const char *file, int line)
{
    const enum cuemu_verdict verdict = cuemu_run_schedules(gpu, launch, count);
    cuemu_check_call(gpu, verdict != CUEMU_FAILED, file, line);
    if (verdict == CUEMU_DIFFERS)
        cuemu_check_failed(gpu, cuemu_error(gpu), file, line);
    if (verdict == CUEMU_ERRORS)
        cuemu_check_failed(gpu, "the launch has errors:", file, line);
}

static inline void cuemu_check_near(struct cuemu *gpu, const void *device, const void *expected,
                                    size_t count, struct cuemu_value type, double rtol, double atol,
                                    const char *file, int line)
{
    if (!cuemu_near(gpu, device, expected, count, type, rtol, atol))
        cuemu_check_failed(gpu, cuemu_error(gpu), file, line);
}

#endif
