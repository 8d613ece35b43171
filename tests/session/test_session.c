#include "support/support.h"

#include "base/text.h"

#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *library;

#define DIVIDE(...)                                                                                \
    CUEMU("run", library, "--kernel", "divide", "--grid", "1", "--block", "4", "--arg", __VA_ARGS__)

static int build(void **state)
{
    (void)state;
    library = scratch_path("kernels.so");
    assert_status(CUEMU("cc", "tests/session/kernels.c", "-o", library), 0);
    return 0;
}

static void the_summary_says_what_was_checked(void **state)
{
    (void)state;
    struct outcome run = DIVIDE("out=zeros:4", "--arg", "by=1");
    assert_status(run, 0);
    assert_string_equal(run.err, "cuemu: no findings in 1 launch (4 threads, capability 9.0)\n");
    run = DIVIDE("out=zeros:4", "--arg", "by=1", "--check", "none", "--seed", "3", "--cc", "3.5");
    assert_contains(run.err, "built with __CUDA_ARCH__ 900 but runs under the rules of 3.5");
    assert_contains(run.err, "(4 threads, capability 3.5, seed 3, checks off)\n");
}

static void strict_makes_a_warning_an_error(void **state)
{
    (void)state;
    struct outcome run = DIVIDE("out=zeros:4", "--arg", "by=0");
    assert_status(run, 0);
    assert_contains(run.err, "warning[arithmetic]");
    assert_contains(run.err, "cuemu: 1 warning in");
    run = DIVIDE("out=zeros:4", "--arg", "by=0", "--strict", "--json", scratch_path("strict.json"));
    assert_status(run, 1);
    assert_contains(run.err, "error[arithmetic]");
    assert_contains(file_contents(scratch_path("strict.json")), "\"severity\": \"error\"");
}

static void suppressed_findings_are_counted(void **state)
{
    (void)state;
    const char *const rules =
        scratch_file("rules", "kind=race\nkind=out-of-bounds kernel=divide\n");
    const struct outcome run =
        DIVIDE("out=zeros:3", "--arg", "by=0", "--suppressions", rules, "--json",
               scratch_path("a.json"), "--sarif", scratch_path("a.sarif"));
    assert_status(run, 0);
    assert_lacks(run.err, "error[");
    assert_contains(run.err, "rules:2 suppressed 1 finding\n");
    assert_contains(run.err, "1 warning in 1 launch (4 threads, capability 9.0); 1 suppressed\n");
    assert_contains(file_contents(scratch_path("a.json")), "\"suppressed\": 1");
    assert_lacks(file_contents(scratch_path("a.json")), "out-of-bounds");
    assert_contains(file_contents(scratch_path("a.sarif")), "Findings suppressed: 1.");
}

static void a_report_that_cannot_be_written_is_trouble(void **state)
{
    (void)state;
    struct outcome run = DIVIDE("out=zeros:4", "--arg", "by=1", "--sarif", scratch_path("no/a"));
    assert_status(run, 2);
    assert_lacks(run.err, "launch");
    run = DIVIDE("out=zeros:4", "--arg", "by=1", "--json", "/dev/full");
    assert_status(run, 2);
    assert_contains(run.err, "No space left");
}

/* Reads until the part has come, or with NULL to the end. */
static void read_until(int terminal, struct text *screen, const char *part)
{
    char chunk[512];
    for (ssize_t count; !(part && strstr(text_string(screen), part)) &&
                        (count = read(terminal, chunk, sizeof chunk)) > 0;)
        text_add_bytes(screen, chunk, (size_t)count);
}

static void a_terminal_gets_progress_and_ctrl_c_reports(void **state)
{
    (void)state;
    const char *const program = build_path("bin/cuemu"), *const json = scratch_path("cut.json");
    int terminal = -1;
    const pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        setenv("TERM", "xterm", 1);
        unsetenv("NO_COLOR");
        execl(program, program, "run", library, "--kernel", "endless", "--grid", "2", "--block",
              "1", "--arg", "out=zeros:4", "--max-steps", "1e11", "--json", json, NULL);
        _exit(127);
    }
    struct text screen = {0};
    read_until(terminal, &screen, "] 1/2 blocks");
    assert_int_equal(write(terminal, "\003", 1), 1);
    read_until(terminal, &screen, NULL);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    close(terminal);
    assert_contains(screen.data, "[##########..........] 1/2 blocks, ");
    assert_contains(screen.data, "\033[1;31merror[out-of-bounds]");
    assert_contains(screen.data, "interrupted in kernel endless, after 1 block");
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    assert_contains(file_contents(json), "\"incomplete\": true");
    text_free(&screen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_summary_says_what_was_checked),
        cmocka_unit_test(strict_makes_a_warning_an_error),
        cmocka_unit_test(suppressed_findings_are_counted),
        cmocka_unit_test(a_report_that_cannot_be_written_is_trouble),
        cmocka_unit_test(a_terminal_gets_progress_and_ctrl_c_reports),
    };
    return cmocka_run_group_tests(tests, build, NULL);
}
