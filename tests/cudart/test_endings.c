/* An error fails the run however the program forks, is replaced or dies; and none of that hangs. */
#include "support/support.h"

#include "base/alloc.h"

#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE "tests/cudart/programs/endings.cu"

static const struct ending {
    const char *scene;
    int status;
    const char *kind;    /* of the one finding, if there is one */
    const char *summary; /* NULL if none can be printed */
    const char *out;
} endings[] = {
    {"good_child", 0, NULL, "no findings in 1 launch (32 threads, capability 9.0, 2 processes)",
     ""},
    {"bad_child", 1, "out-of-bounds", "1 error in 2 launches (64 threads", ""},
    {"three_bad_children", 1, "out-of-bounds", "1 error in 3 launches", ""},
    {"bad_grandchild", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"killed_child", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"child_without_files", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"child_that_execs", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"spawned_program", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"unawaited_child", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"daemon_after_error", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"fork_after_use", 1, "api-misuse", "1 error in 1 launch",
     "cudaSuccess\ncudaErrorInitializationError\n"},
    {"idle_child_after_use", 0, NULL, "no findings in 1 launch", ""},
    {"idle_child_after_error", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"exec", 7, NULL, "no findings in 1 launch", "next\n"},
    {"exec_after_error", 1, "out-of-bounds", "1 error in 1 launch", "next\n"},
    {"exec_self_after_error", 1, "out-of-bounds", "1 error in 2 launches", ""},
    {"failed_exec", 1, "out-of-bounds", "1 error in 1 launch", "No such file or directory\n"},
    {"error_after_handled_fault", 1, "out-of-bounds", "1 error in 2 launches", ""},
    {"handled_device_pointer", 1, "invalid-pointer", "1 error in 0 launches", "went on\n"},
    {"handler_raises_again", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"one_shot_fault_handler", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"abort_handler_returns", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"handled_abort_signal", 0, NULL, "no findings in 1 launch", ""},
    {"handler_exits_during_kernel", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"terminated_during_kernel", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"hangup", 128 + SIGHUP, NULL, "no findings in 1 launch", ""},
    {"hangup_after_error", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"killed_after_error", 128 + SIGKILL, "out-of-bounds", NULL, ""},
    {"default_actions", 0, NULL, "no findings in 1 launch", "1 1\n"},
    {"terminated_after_handled_fault", 128 + SIGTERM, NULL, "interrupted)", ""},
    {"main_leaves", 0, NULL, "no findings in 1 launch", ""},
    {"error_after_main_leaves", 1, "out-of-bounds", "1 error in 1 launch", ""},
    {"terminated_after_main_leaves", 128 + SIGTERM, NULL, "interrupted)", ""},
    {"error_after_ruined_heap", 1, "out-of-bounds", "1 error in 2 launches", ""},
};

static int build(void **state)
{
    (void)state;
    assert_status(CUEMU("cc", "-c", SOURCE, "-o", scratch_path("endings.o")), 0);
    assert_status(CUEMU("cc", scratch_path("endings.o"), "-o", scratch_path("endings")), 0);
    setenv("CUEMU_OPTIONS", formatted("--json '%s'", scratch_path("report.json")), 1);
    return 0;
}

static void check_report(const char *kind)
{
    json_t *const report = json_load_file(scratch_path("report.json"), 0, NULL);
    const json_t *const findings = json_object_get(report, "findings");
    assert_non_null(findings);
    assert_int_equal(json_array_size(findings), kind != NULL);
    if (kind) {
        const json_t *const finding = json_array_get(findings, 0);
        assert_string_equal(json_string_value(json_object_get(finding, "kind")), kind);
        assert_string_equal(json_string_value(json_object_get(finding, "file")), SOURCE);
    }
    json_decref(report);
}

static void check_ending(const char *program, const struct ending *ending)
{
    remove(scratch_path("report.json"));
    const struct outcome outcome = RUN("env", "--default-signal", program, ending->scene);
    assert_status(outcome, ending->status);
    assert_string_equal(outcome.out, ending->out);
    check_report(ending->kind);
    if (!ending->summary)
        return;
    assert_contains(outcome.err, ending->summary);
    assert_lacks(strstr(outcome.err, "capability 9.0") + 1, "capability 9.0");
}

static void ends_as_it_should(void **state)
{
    check_ending(scratch_path("endings"), *state);
}

static void a_child_that_outlives_the_program_adds_to_the_report(void **state)
{
    (void)state;
    /* cat ends only when the child has. */
    const struct outcome outcome =
        RUN("sh", "-c", "\"$0\" late_child | cat", scratch_path("endings"));
    assert_contains(outcome.err, "1 of the program's processes is still running");
    assert_contains(outcome.err, "1 error in 1 launch");
    check_report("out-of-bounds");
}

static void it_does_not_matter_who_links(void **state)
{
    (void)state;
    const char *const program = scratch_path("linked");
    char *const folder = realpath(build_path("lib"), NULL);
    assert_status(RUN("c++", scratch_path("endings.o"), "-L", folder, "-lcuemu", "-pthread",
                      formatted("-Wl,-rpath,%s", folder), "-o", program),
                  0);
    free(folder);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strstr(
                "three_bad_children exec_after_error handler_raises_again error_after_ruined_heap",
                endings[i].scene))
            check_ending(program, &endings[i]);
}

static void a_childs_error_reaches_the_report_of_schedules(void **state)
{
    (void)state;
    assert_status(CUEMU("run", scratch_path("endings"), "--schedules", "2", "--", "bad_child"), 1);
    check_report("out-of-bounds");
}

int main(void)
{
    struct CMUnitTest tests[3 + COUNT_OF(endings)] = {
        cmocka_unit_test(a_child_that_outlives_the_program_adds_to_the_report),
        cmocka_unit_test(it_does_not_matter_who_links),
        cmocka_unit_test(a_childs_error_reaches_the_report_of_schedules),
    };
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        tests[3 + i] = (struct CMUnitTest){.name = endings[i].scene,
                                           .test_func = ends_as_it_should,
                                           .initial_state = (void *)&endings[i]};
    return cmocka_run_group_tests(tests, build, NULL);
}
