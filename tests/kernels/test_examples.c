/* The examples in kernels/: right answers against the CPU and a recorded GPU, and whole reports. */
#include "support/support.h"

#include "base/alloc.h"
#include "support/workload.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* Runs a source file, which the build cache compiles once, with flags as a shell would split them.
 */
static struct outcome run_source(const char *source, const char *flags)
{
    struct words command = {0};
    WORDS_ADD(&command, build_path("bin/cuemu"), "run", source);
    assert_true(words_split(&command, flags, NULL));
    struct outcome outcome = run_program(NULL, (const char *const *)command.items);
    words_free(&command);
    return outcome;
}

static void assert_silent(struct outcome outcome)
{
    assert_status(outcome, 0);
    assert_lacks(outcome.err, "warning[");
}

static void results_equal_the_cpus(void **state)
{
    (void)state;
    for (const struct workload *workload = workloads; workload < workloads + workload_count;
         workload++) {
        const char *prefix = scratch_path(workload->name);
        struct problem problem;
        struct words command = {0};
        workload->pose(&problem, workload->is_linear ? 20011 : 19 * 19);
        assert_true(problem_save(&problem, prefix));
        WORDS_ADD(&command, build_path("bin/cuemu"), "run", workload->source);
        problem_add_launch(&problem, prefix, &command);
        problem_add_expectation(&problem, prefix, &command);
        assert_silent(run_program(NULL, (const char *const *)command.items));
        words_free(&command);
        problem_free(&problem);
    }
}

static void atomic_sum_adds_every_element(void **state)
{
    (void)state;
    assert_silent(run_source("kernels/atomic_sum.c", "--grid 4 --block 256 --arg in=iota:1000 "
                                                     "--arg n=1000 --expect total=499500"));
}

static void results_equal_the_recorded_gpus(void **state)
{
    (void)state;
    char *table = alloc_string(file_contents("tests/gpu/examples.txt")), *rest = table;
    size_t count = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (line[0] == '#' || line[0] == '\0')
            continue;
        char *flags;
        const char *file = strtok_r(line, " ", &flags), *result = strtok_r(NULL, " ", &flags);
        const char *recorded = formatted("tests/gpu/recorded/%.*s", (int)strcspn(file, "."), file);
        bool prints = strcmp(result, "printf") == 0, saves = !prints && strcmp(result, "-") != 0;
        struct outcome outcome = run_source(
            formatted("kernels/%s", file),
            saves ? formatted("%s --expect %s=@%s.npy", flags, result, recorded) : flags);
        assert_silent(outcome);
        if (prints)
            assert_string_equal(outcome.out, file_contents(formatted("%s.out", recorded)));
        count++;
    }
    free(table);
    glob_t examples;
    assert_int_equal(glob("kernels/*.c*", 0, NULL, &examples), 0);
    assert_int_equal(count, examples.gl_pathc);
    globfree(&examples);
}

/* The corrected twin of each is in tests/gpu/examples.txt, and has to be silent. */
static const struct incident {
    const char *report, *kernel, *flags;
    int status;
} incidents[] = {
    {"clear_bins", "clear_bins", "--grid 4,96 --block 32,8 --shmem 88", 1},
    {"beamform", "beamform", "--grid 2,3,2 --block 128", 1},
    {"greet", "greet", "--grid 4 --block 4 --kernel greet", 0},
    {"mirror-2.0", "mirror", "--grid 4 --block 128 --cc 2.0", 1},
    {"mirror-1.3", "mirror",
     "--grid 4 --block 128 --cc 1.3 --expect out=@tests/gpu/recorded/mirror.npy", 0},
    {"stage_messages-2.0", "stage_messages", "--grid 1 --block 64 --shmem 3200 --cc 2.0", 1},
    {"stage_messages-1.3", "stage_messages",
     "--grid 1 --block 64 --shmem 3200 --cc 1.3 "
     "--expect out=@tests/gpu/recorded/stage_messages.npy",
     0},
};

static void incidents_give_their_reports(void **state)
{
    (void)state;
    for (const struct incident *at = incidents; at < incidents + COUNT_OF(incidents); at++) {
        struct outcome outcome = run_source(formatted("kernels/%s.c", at->kernel), at->flags);
        assert_status(outcome, at->status);
        assert_golden(outcome.err, formatted("tests/kernels/%s.txt", at->report));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_equal_the_cpus),
        cmocka_unit_test(atomic_sum_adds_every_element),
        cmocka_unit_test(results_equal_the_recorded_gpus),
        cmocka_unit_test(incidents_give_their_reports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
