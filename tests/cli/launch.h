/* launch.h - running the kernels of kernels.c, which each suite builds once. */
#ifndef CUEMU_TESTS_CLI_LAUNCH_H
#define CUEMU_TESTS_CLI_LAUNCH_H

#include "support/support.h"

static inline const char *kernels(void)
{
    static const char *path;
    if (!path) {
        path = scratch_path("kernels.so");
        assert_status(CUEMU("cc", "tests/cli/kernels.c", "-o", path), 0);
    }
    return path;
}

#define LAUNCH(kernel, grid, block, ...)                                                           \
    CUEMU("run", kernels(), "--kernel", kernel, "--grid", grid, "--block", block, ##__VA_ARGS__)

#define assert_prints(command, text)                                                               \
    do {                                                                                           \
        struct outcome printed = (command);                                                        \
        assert_status(printed, 0);                                                                 \
        assert_string_equal(printed.out, text);                                                    \
    } while (0)

#define assert_refused(command, text)                                                              \
    do {                                                                                           \
        struct outcome refused = (command);                                                        \
        assert_status(refused, 2);                                                                 \
        assert_contains(refused.err, text);                                                        \
    } while (0)

#endif
