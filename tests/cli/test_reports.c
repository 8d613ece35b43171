/* The report files of `cuemu run`: what they hold, and what they may replace. */
#include "cli/launch.h"

#include "base/alloc.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#define JSON scratch_path("report.json")
#define SARIF scratch_path("report.sarif")
#define REPORTS "--json", JSON, "--sarif", SARIF

/* "RULE FILE:LINE" for each result. */
static const char *sarif_results(void)
{
    json_t *const log = json_load_file(SARIF, 0, NULL);
    json_t *results = NULL;
    assert_int_equal(json_unpack(log, "{s[{so}]}", "runs", "results", &results), 0);
    const char *all = "";
    for (size_t i = 0; i < json_array_size(results); i++) {
        const char *rule, *file;
        int line;
        assert_int_equal(json_unpack(json_array_get(results, i), "{ss s[{s{s{ss} s{si}}}]}",
                                     "ruleId", &rule, "locations", "physicalLocation",
                                     "artifactLocation", "uri", &file, "region", "startLine",
                                     &line),
                         0);
        all = formatted("%s%s %s:%d\n", all, rule, file, line);
    }
    json_decref(log);
    return all;
}

static void a_failed_expectation_is_a_result(void **state)
{
    (void)state;
    assert_status(LAUNCH("add", "1", "4", "--expect", "out=1,2,3,5", "--expect", "in=0", REPORTS),
                  1);
    assert_string_equal(sarif_results(),
                        "expect tests/cli/kernels.c:38\nexpect tests/cli/kernels.c:34\n");
    assert_contains(file_contents(JSON), "\"failures\"");
}

static void a_differing_schedule_is_a_result(void **state)
{
    (void)state;
    assert_status(LAUNCH("ticket", "4", "1", "--schedules", "2", REPORTS), 1);
    assert_string_equal(sarif_results(),
                        "schedule tests/cli/kernels.c:69\nschedule tests/cli/kernels.c:69\n");
    assert_status(CUEMU("run", "tests/cli/program.cu", "--schedules", "2", REPORTS, "--", "order"),
                  1);
    assert_string_equal(sarif_results(), "schedule tests/cli/program.cu:1\n");
}

static void a_suppressed_finding_is_no_result(void **state)
{
    (void)state;
    const char *const rules = scratch_file("rules", "kind=out-of-bounds");
    assert_status(LAUNCH("add", "1", "4", "--arg", "out=empty:3", "--suppressions", rules, REPORTS),
                  0);
    assert_string_equal(sarif_results(), "");
    assert_contains(file_contents(SARIF), "Findings suppressed: 1.");
}

static void checks_that_were_off_are_named_everywhere(void **state)
{
    (void)state;
    const char *const plain = scratch_path("plain.so");
    assert_status(
        RUN("cc", "-g", "-shared", "-fPIC", "-Iinclude", "tests/cli/kernels.c", "-o", plain), 0);
#define RUN_PLAIN(...) CUEMU("run", plain, "--kernel=add", "--grid=1", "--block=4", __VA_ARGS__)
    const struct outcome outcome = RUN_PLAIN(REPORTS);
    assert_status(outcome, 0);
    assert_contains(outcome.err, "unchecked[race, uninitialized, misaligned, out-of-bounds]: the");
    assert_contains(outcome.err, "partly unchecked)");
    assert_contains(file_contents(JSON), "\"check\": \"race\"");
    assert_contains(file_contents(SARIF), "unchecked[race]: the library");
    assert_status(RUN_PLAIN("--strict"), 1);
    assert_status(RUN_PLAIN("--strict", "--check", "none"), 0);
}

static void an_early_failure_leaves_no_clean_report(void **state)
{
    (void)state;
    const char *const broken = scratch_file("broken.cu", "int main() { return; ; }}");
    const char *const failures[][3] = {
        {broken, "-DX", "-DY"},
        {"missing.cu", "-DX", "-DY"},
        {kernels(), "--no-such-option", "1"},
        {kernels(), "--grid=1", "--block=1"},
    };
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        assert_status(LAUNCH("add", "1", "4", REPORTS), 0);
        assert_lacks(file_contents(JSON), "incomplete");
        assert_status(CUEMU("run", failures[i][0], failures[i][1], failures[i][2], REPORTS), 2);
        assert_contains(file_contents(JSON), "\"incomplete\": true");
        assert_contains(file_contents(SARIF), "\"executionSuccessful\": false");
    }
}

static void no_output_replaces_an_input(void **state)
{
    (void)state;
    static const char text[] = "#include \"k.cuh\"\n__global__ void k(float *x) { *x = 1; }\n";
    const char *const source = scratch_file("k.cu", text), *const header =
                                                               scratch_file("k.cuh", "\n");
    const char *const data = scratch_file("x.csv", "2\n");
    assert_int_equal(symlink(source, scratch_path("link.npy")), 0);
    assert_int_equal(link(source, scratch_path("twin.json")), 0);
    const char *const outputs[][2] = {
        {"--json", source}, {"--sarif", source},
        {"--json", header}, {"--json", scratch_path("twin.json")},
        {"--sarif", data},  {"--save", formatted("x=%s", scratch_path("link.npy"))},
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        assert_refused(CUEMU("run", source, "--grid=1", "--block=1", "--arg",
                             formatted("x=@%s", data), outputs[i][0], outputs[i][1]),
                       "would overwrite");
    assert_refused(CUEMU("run", "--json", source), "needs a target");
    assert_refused(CUEMU("info", source, "--json", source), "would overwrite");
    assert_refused(LAUNCH("add", "1", "4", "--json", kernels()), "would overwrite");
    assert_refused(LAUNCH("add", "1", "4", "--json", JSON, "--sarif", JSON), "both name");
    assert_string_equal(file_contents(source), text);
    assert_string_equal(file_contents(data), "2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_expectation_is_a_result),
        cmocka_unit_test(a_differing_schedule_is_a_result),
        cmocka_unit_test(a_suppressed_finding_is_no_result),
        cmocka_unit_test(checks_that_were_off_are_named_everywhere),
        cmocka_unit_test(an_early_failure_leaves_no_clean_report),
        cmocka_unit_test(no_output_replaces_an_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
