/* Every finding, in each of its wordings, beside runs that just miss it.
 *
 * Beside each TOPIC.cu, TOPIC.report has all that its runs print. Each run also has a verdict,
 * "clean" or a finding's heading, so that a regenerated report cannot lose its finding.
 *
 * A kernel in kernels/ takes (int *data, int *unset, int n): 256 zeros, 256 unwritten ints and a
 * number. It must give the same reports with and without optimization. Each line of this form above
 * it is a run, with more flags for `cuemu run` if need be:
 *
 *     // error[race] <<<GRID, BLOCK>>>(N) --seed 1
 *
 * The kernels in alone/ need a library of their own, which for a C file lacks the plugin.
 *
 * A SCENE in programs/ is host code. The line above it has its verdict, and any NAME=VALUE for its
 * environment.
 */
#include "support/support.h"

#include "base/alloc.h"
#include "base/words.h"

#include <stdio.h>
#include <string.h>

static const char *const levels[] = {"-O0", "-O2"};
static glob_t kernel_topics, lone_topics, program_topics;
static unsigned wrong_verdicts; /* in the topic under test */

/* To compile once, a folder's topics go into one file. */
static const char *joined(const glob_t *topics, const char *name)
{
    const char *source = "";
    for (size_t i = 0; i < topics->gl_pathc; i++)
        source = formatted("%s#include \"%s\"\n", source, topics->gl_pathv[i]);
    return scratch_file(name, source);
}

static const char *library_at(const char *level)
{
    return scratch_path(formatted("kernels%s.so", level));
}

static int build_kernels(void **state)
{
    (void)state;
    const char *const source = joined(&kernel_topics, "kernels.cu");
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        assert_status(
            CUEMU("cc", levels[i], "-arch=sm_90a", "-I.", source, "-o", library_at(levels[i])), 0);
    return 0;
}

static int build_program(void **state)
{
    (void)state;
    const char *const source = joined(&program_topics, "program.cu");
    const char *const object = scratch_path("uninstrumented.o");
    assert_status(RUN("gcc", "-c", "tests/findings/programs/uninstrumented.c", "-o", object), 0);
    assert_status(CUEMU("cc", "-I.", source, object, "-o", scratch_path("program")), 0);
    return 0;
}

/* Takes out the folders, and the depth of a recursion, which depends on the size of its frames. */
static const char *masked(const char *report)
{
    report = replaced(replaced(report, scratch_path(""), ""), "./tests/", "tests/");
    report = replaced(report, "tests/findings/", "");
    const char *const end = strstr(report, " more calls are left out");
    if (!end)
        return report;
    const char *const start = memrchr(report, ' ', (size_t)(end - report));
    return formatted("%.*s N%s", (int)(start - report), report, end);
}

/* Runs and frees the command, and returns its part of the topic's report. */
static const char *run_with_verdict(struct words *command, const char *title, const char *verdict)
{
    const struct outcome outcome = run_program(NULL, (const char *const *)command->items);
    words_free(command);
    const char *const report = masked(outcome.err);
    const char *const printed = formatted("== %s\n%s%s\n", title, outcome.out, report);
    const char *const wanted = strcmp(verdict, "clean") == 0 ? "cuemu: no findings" : verdict;
    if (!strstr(report, wanted) || outcome.status != (strstr(report, "error[") != NULL)) {
        fprintf(stderr, "wanted %s, and got status %d from\n%s", verdict, outcome.status, printed);
        wrong_verdicts++;
    }
    return printed;
}

static const char *start_of_line(const char *source, const char *at)
{
    return (const char *)memrchr(source, '\n', (size_t)(at - source)) + 1;
}

static const char *next_kernel(const char *source)
{
    const char *const end = strstr(source, "(int *data, int *unset, int n)");
    assert_non_null(end);
    const char *const start = (const char *)memrchr(source, ' ', (size_t)(end - source)) + 1;
    return formatted("%.*s", (int)(end - start), start);
}

static const char *run_kernel(const char *line, const char *library)
{
    const char *const kernel = next_kernel(line);
    char verdict[40], grid[24], block[24], number[24], flags[200] = "";
    if (sscanf(line, "// %39s <<<%23s %23[^>]>>>(%23[^)])%199[^\n]", verdict, grid, block, number,
               flags) < 4)
        fail_msg("a run of %s is malformed", kernel);
    grid[strlen(grid) - strlen(",")] = '\0';
    struct words command = {0};
    WORDS_ADD(&command, build_path("bin/cuemu"), "run", library, "--kernel", kernel, "--grid", grid,
              "--block", block, "--arg", "data=zeros:256", "--arg", "unset=empty:256", "--arg",
              formatted("n=%s", number));
    assert_true(words_split(&command, flags, NULL));
    return run_with_verdict(
        &command, formatted("%s<<<%s, %s>>>(%s)%s", kernel, grid, block, number, flags), verdict);
}

static const char *run_kernels(const char *source, const char *library)
{
    const char *report = "";
    for (const char *at = source; (at = strstr(at, ">>>(")); at++)
        report = formatted("%s%s", report, run_kernel(start_of_line(source, at), library));
    return report;
}

static void check_kernels(void **state)
{
    const char *const source = file_contents(*state);
    wrong_verdicts = 0;
    const char *const unoptimized = run_kernels(source, library_at(levels[0]));
    const char *const optimized = run_kernels(source, library_at(levels[1]));
    assert_golden(unoptimized, replaced(*state, ".cu", ".report"));
    assert_same_text(unoptimized, optimized);
    assert_int_equal(wrong_verdicts, 0);
}

static void check_lone_kernels(void **state)
{
    const char *const path = *state, *const library = scratch_path("alone.so");
    const char *const suffix = strrchr(path, '.');
    assert_status(strcmp(suffix, ".c") == 0
                      ? RUN("gcc", "-g", "-shared", "-fPIC", "-Iinclude", path, "-o", library)
                      : CUEMU("cc", path, "-o", library),
                  0);
    wrong_verdicts = 0;
    assert_golden(run_kernels(file_contents(path), library), replaced(path, suffix, ".report"));
    assert_int_equal(wrong_verdicts, 0);
}

static const char *run_scene(const char *line)
{
    char verdict[40], variables[200] = "", name[80];
    assert_in_range(sscanf(line, "// %39s%199[^\n]", verdict, variables), 1, 2);
    assert_int_equal(sscanf(strchr(line, '\n'), " SCENE(%79[^)]", name), 1);
    struct words command = {0};
    assert_true(words_split(&command, formatted("env %s", variables), NULL));
    WORDS_ADD(&command, scratch_path("program"), name);
    return run_with_verdict(&command, name, verdict);
}

static void check_scenes(void **state)
{
    const char *const source = file_contents(*state);
    wrong_verdicts = 0;
    const char *report = "";
    for (const char *at = source; (at = strstr(at, "\nSCENE(")); at++)
        report = formatted("%s%s", report, run_scene(start_of_line(source, at)));
    assert_golden(report, replaced(*state, ".cu", ".report"));
    assert_int_equal(wrong_verdicts, 0);
}

int main(void)
{
    return run_test_for_each_file("tests/findings/kernels/*.cu", &kernel_topics, build_kernels,
                                  check_kernels) +
           run_test_for_each_file("tests/findings/alone/*.c*", &lone_topics, NULL,
                                  check_lone_kernels) +
           run_test_for_each_file("tests/findings/programs/*.cu", &program_topics, build_program,
                                  check_scenes);
}
