/* support.h - what every test suite shares: cmocka, a scratch folder and running commands.
 *
 * Suites run from the repository's root, with CUEMU_BUILD naming the build tree.
 */
#ifndef CUEMU_TESTS_SUPPORT_H
#define CUEMU_TESTS_SUPPORT_H

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Every string and outcome that these functions return lasts until the suite exits. */

struct outcome {
    int status; /* the exit status, or 128 plus the signal */
    const char *out;
    const char *err;
};

/* Runs a program from PATH, without a shell. `input` is its standard input, and may be NULL. */
struct outcome run_program(const char *input, const char *const *argv);

#define RUN(...) run_program(NULL, (const char *const[]){__VA_ARGS__, NULL})
#define CUEMU(...) RUN(build_path("bin/cuemu"), __VA_ARGS__)

__attribute__((format(printf, 1, 2))) const char *formatted(const char *format, ...);
const char *replaced(const char *text, const char *old, const char *replacement);
const char *build_path(const char *name);

/* A path in a folder of this suite's own, which is removed when it exits. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);
const char *file_contents(const char *path);
/* What a GPU printed: the file without its first line, which names the card. */
const char *recording_in(const char *path);
bool have_program(const char *name);

/* Runs a group of tests, one for each file that matches, with its path as the state. The setup and
 * the tests may read `files`. Returns the number of failures. */
int run_test_for_each_file(const char *pattern, glob_t *files, CMFixtureFunction setup,
                           CMUnitTestFunction test);

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_status(struct outcome outcome, int status, const char *file, int line);
void check_same_text(const char *wanted, const char *text, const char *file, int line);
void check_golden(const char *text, const char *path, const char *file, int line);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)

/* Shows what the command printed if its status is another. */
#define assert_status(outcome, status) check_status(outcome, status, __FILE__, __LINE__)

/* Shows the lines that differ. */
#define assert_same_text(wanted, text) check_same_text(wanted, text, __FILE__, __LINE__)

/* The text equals the file. With CUEMU_UPDATE_GOLDEN=1 the file is rewritten: review the change. */
#define assert_golden(text, path) check_golden(text, path, __FILE__, __LINE__)

#endif
