#include "support/support.h"

#include "base/alloc.h"
#include "base/words.h"

#include <cuemu/cmocka.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct span {
    int count;
    const float *data;
};

#define LAUNCH(name, threads, ...)                                                                 \
    (&(struct cuemu_launch){                                                                       \
        .kernel = (name), .grid = {1}, .block = {threads}, .args = {CUEMU_ARGS(__VA_ARGS__)}})

static int build(void **state)
{
    (void)state;
    setenv("TMPDIR", scratch_path("."), 1);
    assert_status(CUEMU("cc", "tests/api/kernels.c", "-o", scratch_path("kernels.so")), 0);
    return 0;
}

static struct cuemu *loaded(void **state)
{
    assert_cuemu(*state, cuemu_load(*state, scratch_path("kernels.so")));
    return *state;
}

static struct span four_floats(struct cuemu *gpu)
{
    return (struct span){4, cuemu_upload(gpu, (float[]){1, 2, 3, NAN}, 4 * sizeof(float))};
}

static void a_launch_computes(void **state)
{
    struct cuemu *const gpu = loaded(state);
    const struct span in = four_floats(gpu);
    float *const out = cuemu_alloc(gpu, 4 * sizeof *out);
    assert_cuemu(gpu, cuemu_set_symbol(gpu, "bias", &(float){0.5F}, sizeof(float)));
    assert_cuemu_clean(gpu, LAUNCH("scale", 32, out, CUEMU_STRUCT(in), 2, 0));
    const float expected[] = {2.5F, 4.5F, 6.5F, NAN};
    assert_cuemu_equal(gpu, out, expected, 4);
    float second = 0;
    assert_cuemu(gpu, cuemu_read(gpu, &second, out + 1, sizeof second));
    assert_true(second == 4.5F);
}

static void a_wrong_result_names_its_writer(void **state)
{
    struct cuemu *const gpu = loaded(state);
    const struct span in = four_floats(gpu);
    float *const out = cuemu_alloc(gpu, 4 * sizeof *out);
    assert_cuemu_clean(gpu, LAUNCH("scale", 32, out, CUEMU_STRUCT(in), 1.0, 1));
    const float expected[] = {0, 2, 3.25F, 4};
    assert_false(cuemu_near(gpu, out, expected, 1, CUEMU_ELEMENT(expected), 1, 1));
    assert_contains(cuemu_error(gpu), "out[0] = <never written>, expected 0");
    assert_cuemu_near(gpu, out + 1, expected + 1, 2, 0.1, 0);
    assert_false(cuemu_near(gpu, out + 1, expected + 1, 2, CUEMU_ELEMENT(expected), 0, 0.2));
    assert_string_equal(cuemu_error(gpu),
                        "1 of 2 elements differ:\n  out[2] = 3, expected 3.25\n"
                        "    written at tests/api/kernels.c:15 by block (0,0,0), thread (1,0,0)\n"
                        "the largest difference is 0.25");
    assert_false(cuemu_near(gpu, out + 3, expected + 3, 1, CUEMU_ELEMENT(expected), 1e30, 1e30));
    const int64_t large[] = {INT64_MAX, INT64_MAX - 1};
    assert_false(
        cuemu_near(gpu, cuemu_upload(gpu, large, 8), large + 1, 1, CUEMU_ELEMENT(large), 0, 0));
}

static void findings_are_data(void **state)
{
    struct cuemu *const gpu = loaded(state);
    int *const sum = cuemu_upload(gpu, &(int){0}, sizeof(int));
    int *const in = cuemu_upload(gpu, (int[]){1, 2}, 2 * sizeof(int));
    assert_int_equal(cuemu_run(gpu, LAUNCH("add", 2, sum, in)), CUEMU_ERRORS);
    const struct cuemu_finding *const race = cuemu_get_finding(gpu, 0);
    assert_string_equal(formatted("%s %s:%u %s %s %u", race->kind, race->place.file,
                                  race->place.line, race->space, race->object, race->thread[0]),
                        "race tests/api/kernels.c:20 global sum 1");
    assert_string_equal(race->related[0].role, "other-access");
    assert_null(cuemu_get_finding(gpu, cuemu_finding_count(gpu)));
    assert_contains(cuemu_report(gpu, CUEMU_TEXT), "error[race]");
    assert_contains(cuemu_report(gpu, CUEMU_JSON), "\"kind\": \"race\"");
    assert_contains(cuemu_report(gpu, CUEMU_SARIF), "\"ruleId\": \"race\"");
    assert_cuemu(gpu, cuemu_set_options(gpu, formatted("--suppressions %s",
                                                       scratch_file("rules", "kernel=add"))));
    assert_cuemu_clean(gpu, LAUNCH("add", 2, sum, in));
    assert_int_not_equal(cuemu_suppressed_count(gpu), 0);
}

static void a_fault_poisons_nothing(void **state)
{
    static const char *const kinds[] = {"out-of-bounds", "assert", "stack-overflow", "step-limit"};
    struct cuemu *const gpu = loaded(state);
    assert_cuemu(gpu, cuemu_set_options(gpu, "--max-steps 1e7"));
    int *const sum = cuemu_alloc(gpu, sizeof(int));
    int *const in = cuemu_upload(gpu, (int[]){1, 2}, 2 * sizeof(int));
    for (int how = 0; how < (int)COUNT_OF(kinds); how++) {
        assert_cuemu_finding(gpu, LAUNCH("misbehave", 1, how, sum), kinds[how]);
        assert_cuemu(gpu, cuemu_fill(gpu, sum, 0, sizeof(int)));
        assert_cuemu_clean(gpu, LAUNCH("add_atomically", 2, sum, in));
        assert_cuemu_equal(gpu, sum, (int[]){3}, 1);
    }
    assert_cuemu_finding(gpu, LAUNCH("add", 2000, sum, in), "launch-config");
    assert_cuemu_finding(gpu, LAUNCH("add", 1, NULL, in), "null-pointer");
    assert_cuemu_finding(gpu, LAUNCH("add", 1, &(int){0}, in), "invalid-pointer");
    assert_cuemu(gpu, cuemu_free(gpu, in));
    assert_cuemu_finding(gpu, LAUNCH("add", 1, sum, in), "use-after-free");
}

static void options_take_effect(void **state)
{
    struct cuemu *const gpu = loaded(state);
    assert_int_equal(cuemu_run(gpu, LAUNCH("misbehave", 2, 4, NULL)), CUEMU_WARNINGS);
    assert_string_equal(cuemu_output(gpu), "thread 0: -1\nthread 1: -1\n");
    assert_false(cuemu_set_options(gpu, "--strict --seed x"));
    cuemu_set_seed(gpu, 1);
    assert_int_equal(cuemu_run(gpu, LAUNCH("misbehave", 2, 4, NULL)), CUEMU_WARNINGS);
    assert_string_equal(cuemu_output(gpu), "thread 1: -1\nthread 0: -1\n");
    assert_cuemu(gpu, cuemu_set_options(gpu, "--strict"));
    assert_int_equal(cuemu_run(gpu, LAUNCH("misbehave", 2, 4, NULL)), CUEMU_ERRORS);
    assert_cuemu_clean(gpu, LAUNCH("misbehave", 1024, 5, NULL));
    assert_cuemu(gpu, cuemu_set_capability(gpu, "1.3"));
    assert_cuemu_finding(gpu, LAUNCH("misbehave", 1024, 5, NULL), "launch-config");
}

static void schedules_start_from_the_same_memory(void **state)
{
    struct cuemu *const gpu = loaded(state);
    int *const sum = cuemu_upload(gpu, &(int){10}, sizeof(int));
    int *const in = cuemu_upload(gpu, (int[]){1, 2}, 2 * sizeof(int));
    assert_cuemu_same_under_schedules(gpu, LAUNCH("add_atomically", 2, sum, in), 8);
    assert_cuemu_equal(gpu, sum, (int[]){13}, 1);
    assert_cuemu(gpu, cuemu_fill(gpu, sum, 0, sizeof(int)));
    int *const order = cuemu_alloc(gpu, 8 * sizeof(int));
    assert_int_equal(cuemu_run_schedules(gpu, LAUNCH("enlist", 8, sum, order), 8), CUEMU_DIFFERS);
    assert_contains(cuemu_error(gpu), "order[0] depends on the schedule: seeds 0 and 1 differ");
    assert_contains(cuemu_debug_command(gpu), "--seed 1 ");
}

static void refused(struct cuemu *gpu, const struct cuemu_launch *launch, const char *why)
{
    assert_int_equal(cuemu_run(gpu, launch), CUEMU_FAILED);
    assert_contains(cuemu_error(gpu), why);
}

static void misuse_is_refused(void **state)
{
    refused(*state, LAUNCH("add", 1, 0), "no kernel library is loaded");
    struct cuemu *const gpu = loaded(state);
    const struct span in = four_floats(gpu);
    float *const out = cuemu_alloc(gpu, 16);
    refused(gpu, LAUNCH("ad", 1, out), "no kernel named 'ad'");
    refused(gpu, LAUNCH("add", 1, out), "add(int *sum, const int *in) takes 2 arguments");
    refused(gpu, LAUNCH("add", 1, out, 5), "takes a device pointer");
    refused(gpu, LAUNCH("scale", 1, out, 0, 1, 0), "CUEMU_STRUCT");
    refused(gpu, LAUNCH("scale", 1, out, CUEMU_STRUCT(in.count), 1, 0), "takes 16 bytes, not 4");
    refused(gpu, LAUNCH("scale", 1, out, CUEMU_STRUCT(in), 1e300, 0), "cannot hold 1e+300");
    refused(gpu, LAUNCH("scale", 1, out, CUEMU_STRUCT(in), 1, 256), "cannot hold 256");
    refused(gpu, LAUNCH("scale", 1, out, CUEMU_STRUCT(in), 1, -1), "cannot hold -1");
    refused(gpu, LAUNCH("scale", 1, out, CUEMU_STRUCT(in), 1, 0.5), "takes an integer");
    char host[32] = {0};
    assert_false(cuemu_write(gpu, out + 1, host, 16));
    assert_contains(cuemu_error(gpu), "16 bytes at offset 4 do not fit a buffer of 16 bytes");
    assert_false(cuemu_read(gpu, out, host, 4));
    assert_contains(cuemu_error(gpu), "wrong way round");
    assert_false(cuemu_set_symbol(gpu, "fixed", host, 4));
    assert_contains(cuemu_error(gpu), "is const");
    assert_false(cuemu_set_symbol(gpu, "bias", host, 8));
    assert_false(cuemu_free(gpu, out + 1));
    assert_true(cuemu_free(gpu, out));
    assert_false(cuemu_free(gpu, out));
    assert_null(cuemu_alloc(gpu, SIZE_MAX));
}

/* Runs the command as `cuemu run`, and prints a buffer. */
static struct outcome replay(const char *command, const char *buffer)
{
    struct words words = {0};
    assert_true(words_split(&words, command, NULL));
    assert_string_equal(words.items[1], "debug");
    const char *argv[64] = {build_path("bin/cuemu"), "run", "--print", buffer};
    for (size_t i = 2; i < words.count; i++)
        argv[i + 2] = words.items[i];
    const struct outcome outcome = run_program(NULL, argv);
    words_free(&words);
    return outcome;
}

static void the_debug_command_repeats_the_launch(void **state)
{
    struct cuemu *const gpu = loaded(state);
    assert_null(cuemu_debug_command(gpu));
    float *const out = cuemu_upload(gpu, (float[]){0, 0, 30, 40}, 4 * sizeof(float));
    const struct span in = {2, out + 2};
    assert_cuemu(gpu, cuemu_set_symbol(gpu, "bias", &(float){0.25F}, sizeof(float)));
    assert_cuemu_clean(gpu, LAUNCH("scale", 2, out, CUEMU_STRUCT(in), 0.1, 0));
    const struct outcome run = replay(cuemu_debug_command(gpu), "out");
    assert_status(run, 0);
    assert_contains(run.out, "3.25");
    assert_contains(run.out, "4.25");
    int *const sum = cuemu_alloc(gpu, sizeof(int));
    assert_cuemu_finding(gpu, LAUNCH("add", 1, sum, sum), "uninitialized");
    assert_contains(replay(cuemu_debug_command(gpu), "sum").err, "error[uninitialized]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cuemu_unit_test(a_launch_computes),   cuemu_unit_test(a_wrong_result_names_its_writer),
        cuemu_unit_test(findings_are_data),   cuemu_unit_test(a_fault_poisons_nothing),
        cuemu_unit_test(options_take_effect), cuemu_unit_test(schedules_start_from_the_same_memory),
        cuemu_unit_test(misuse_is_refused),   cuemu_unit_test(the_debug_command_repeats_the_launch),
    };
    return cmocka_run_group_tests(tests, build, NULL);
}
