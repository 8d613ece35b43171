/* emulator.h - for suites that run one file's kernels in their own process, through the C API. */
#ifndef CUEMU_TESTS_EMULATOR_H
#define CUEMU_TESTS_EMULATOR_H

#include "support/support.h"

#include <cuemu/cuemu.h>

/* Compiles the source with these flags, at most once, and makes it the one under test. */
void emulator_use(const char *source, const char *flag);

/* Closes the emulator before, and opens one with the kernels loaded and these options. */
struct cuemu *emulator_open(const char *options);
int emulator_close(void **state); /* a group's teardown */

int *emulator_zeros(size_t count);
int emulator_read(const int *device);

/* The line of the source that has `// MARK` on it. */
unsigned emulator_line(const char *mark);

const struct cuemu_finding *check_only_finding(const char *kind, bool is_error, const char *mark,
                                               const char *file, int line);
void check_no_finding(const char *file, int line);
void emulator_run(const struct cuemu_launch *launch);

#define LAUNCH(name, blocks, threads, ...)                                                         \
    emulator_run(&(struct cuemu_launch){.kernel = (name),                                          \
                                        .grid = {blocks},                                          \
                                        .block = {threads},                                        \
                                        .args = {CUEMU_ARGS(__VA_ARGS__)}})

/* The latest launch has this one finding, at the marked line. */
#define assert_error(kind, mark) check_only_finding(kind, true, mark, __FILE__, __LINE__)
#define assert_warning(kind, mark) check_only_finding(kind, false, mark, __FILE__, __LINE__)
#define assert_silent() check_no_finding(__FILE__, __LINE__)

#endif
