/* Host code that uses managed or pinned memory before it has waited for the device. */
#include "support/support.h"

#include "base/alloc.h"

#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#define SANITIZERS "-fsanitize=address,undefined"
#else
#define SANITIZERS "-fno-sanitize=all"
#endif

static const char *source(const char *name)
{
    return formatted("tests/cudart/programs/%s", name);
}

static const char *program, *optimized, *library;

/* The second is linked by g++, and the library is made of the same objects. */
static int build_programs(void **state)
{
    (void)state;
    const char *const unseen = scratch_path("unseen.o");
    const char *const early = scratch_path("early.o");
    const char *const elsewhere = scratch_path("elsewhere.o");
    program = scratch_path("early");
    optimized = scratch_path("optimized");
    library = scratch_path("early.so");
    assert_status(RUN("gcc", "-c", "-fPIC", source("unseen.c"), "-o", unseen), 0);
    assert_status(CUEMU("cc", source("early.cu"), source("elsewhere.c"), unseen, "-o", program), 0);
    assert_status(
        CUEMU("cc", "-O3", "-Xcompiler", "-fchecking", "-c", source("early.cu"), "-o", early), 0);
    assert_status(CUEMU("cc", "-O3", "-Xcompiler", "-fchecking", "-c", source("elsewhere.c"), "-o",
                        elsewhere),
                  0);
    assert_status(RUN("g++", SANITIZERS, early, elsewhere, unseen, "-L", build_path("lib"),
                      "-Xlinker", "-rpath", "-Xlinker", build_path("lib"), "-lcuemu", "-o",
                      optimized),
                  0);
    assert_status(CUEMU("cc", "-shared", early, elsewhere, unseen, "-o", library), 0);
    return 0;
}

static void check_silent(struct outcome outcome)
{
    assert_lacks(outcome.err, "[race]");
    assert_lacks(outcome.err, "unchecked");
    assert_status(outcome, 0);
    assert_string_equal(outcome.out, "3\n");
}

static void check_race(struct outcome outcome, const char *text)
{
    const bool is_warning = text[0] == 'w';
    assert_contains(outcome.err, text);
    assert_status(outcome, !is_warning);
    assert_string_equal(outcome.out, "3\n");
    assert_contains(outcome.err, "// early\n");
    assert_contains(outcome.err, "help: wait first");
    assert_contains(outcome.err, is_warning ? "cuemu: 1 warning in" : "cuemu: 1 error in");
}

static void each_early_use_is_one_race_at_its_line(void **state)
{
    (void)state;
    static const char *const scenes[][2] = {
        {"last_element", "error[race]: host code reads managed memory"},
        {"one_of_many", "they meet at byte 1200"},
        {"member", "kernel run atomically updates it"},
        {"input", "error[race]: host code writes managed memory"},
        {"large_input", "they meet at byte 36"},
        {"large_output", "they meet at byte 32768"},
        {"same_store", "warning[race]: host code writes managed memory"},
        {"variable", "error[race]: host code reads a managed variable"},
        {"variable_input", "'limit' has 4 bytes, declared here"},
        {"variable_by_pointer", "they meet at byte 20"},
        {"variable_by_copy", "cudaMemcpyToSymbolAsync writes it"},
        {"mapped_in_struct", "error[race]: host code reads pinned host memory"},
        {"registered", "error[race]: host code reads registered host memory"},
        {"part_of_a_copy", "they meet at byte 36"},
        {"library_call", "error[race]: host code reads managed memory"},
        {"short_string", "error[race]: host code reads managed memory"},
        {"oldest_of_many", "(launch 1)"},
        {"after_a_long_loop", "(launch 300)"},
        {"wrong_stream", "kernel fill writes it"},
        {"event_too_soon", "(launch 2)"},
        {"other_thread", "they meet at byte 8"},
        {"own_handler", "they meet at byte 0"},
        {"written_out", "they meet at byte 252"},
        {"other_file", "error[race]: host code reads managed memory"},
        {"end_of_large_input", "they meet at byte 262140"},
        {"reread_input", "they meet at byte 11996"},
        {"first_of_many_launches", "(launch 1)"},
        {"on_the_stack", "they meet at byte 12"},
        {"one_of_many_registered", "error[race]: host code reads registered host memory"},
        {"end_of_a_struct", "they meet at byte 8"},
        {"fill_algorithm", "they meet at byte 360"},
        {"copy_algorithm", "they meet at byte 392"},
        {"accumulate", "they meet at byte 308"},
        {"vector", "they meet at byte 308"},
        {"printed_string", "they meet at byte 2"},
        {"streamed_string", "they meet at byte 2"},
        {"copied_string", "they meet at byte 30"},
        {"parsed_number", "they meet at byte 0"},
        {"read_from_file", "error[race]: host code writes pinned host memory"},
        {"beside_a_flag", "they meet at byte 4"},
        {"volatile_sum", "error[race]: host code reads managed memory"},
        {"atomic_load", "they meet at byte 20"},
        {"sorted", "error[race]: host code reads managed memory"},
        {"flag_never_polled", "kernel announce writes it"},
        {"fenced_sum", "kernel add_with_fence atomically updates it"},
        {"member_in_a_loop", "they meet at byte 108"},
        {"returned_struct", "they meet at byte 160"},
        {"sent_message", "they meet at byte 8"},
        {"write_by_the_system", "some of bytes 36..39 changed before this call"},
        {"unseen_write", "error[race]: host code has written managed memory"},
        {"unseen_refill", "(launch 1)"},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        check_silent(RUN(program, scenes[i][0]));
        check_silent(RUN(optimized, scenes[i][0]));
        check_race(RUN(program, scenes[i][0], "faulty"), scenes[i][1]);
        check_race(RUN(optimized, scenes[i][0], "faulty"), scenes[i][1]);
    }
}

static void a_library_that_is_loaded_late_is_checked(void **state)
{
    (void)state;
    const char *const loader = scratch_path("loader");
    assert_status(RUN("gcc", SANITIZERS, source("loader.c"), "-ldl", "-o", loader), 0);
    check_silent(RUN(loader, library, "last_element"));
    check_race(RUN(loader, library, "last_element", "faulty"), "they meet at byte 19996");
}

static void the_debugger_stops_at_an_early_use(void **state)
{
    (void)state;
    const char *const command[] = {
        build_path("bin/cuemu"), "debug", program, "--", "input", "faulty", NULL};
    const struct outcome outcome = run_program("run\n", command);
    assert_contains(formatted("%s%s", outcome.out, outcome.err), "m[N - 1] = 1; // early");
}

static void what_cannot_be_seen_is_named_as_unchecked(void **state)
{
    (void)state;
    static const char *const scenes[][2] = {
        {"unseen_read", "did not compile was given memory that a stream may still be writing"},
        {"late_stream", "ran beside earlier work in the default stream"},
        {"plain_poll", "that is taken for a wait"},
        {"unseen_caller", "did not compile ran while a stream could still be writing"},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        check_silent(RUN(program, scenes[i][0]));
        assert_contains(RUN(program, scenes[i][0], "faulty").err, scenes[i][1]);
    }
}

static void host_code_without_cuda_links_without_the_runtime(void **state)
{
    (void)state;
    const char *const alone = scratch_path("alone");
    const char *const caller =
        scratch_file("caller.c", "int read_elsewhere(const int *, int);\n"
                                 "int main(void) { return read_elsewhere((int[]){3, 4}, 2); }\n");
    assert_status(RUN("gcc", caller, scratch_path("elsewhere.o"), "-o", alone), 0);
    assert_status(RUN(alone), 7);
}

static void correct_uses_without_a_wait_are_silent(void **state)
{
    (void)state;
    static const char *const scenes[] = {
        "gaps",
        "branch_not_taken",
        "string_beside",
        "volatile_poll",
        "atomic_poll",
        "variable_poll",
        "poll_elsewhere",
        "polling_thread",
        "stop_flag",
        "elapsed_time",
        "system_calls",
        "arguments",
        "child",
        "handler_and_fill",
        "busy_neighbours",
        "device_rewrites_input",
        "any_system_call",
        "busy_handler",
        "members_tested_at_once",
        "volatile_store_to_input",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        check_silent(RUN(program, scenes[i]));
        check_silent(RUN(optimized, scenes[i]));
    }
}

static void nothing_is_watched_without_the_race_check(void **state)
{
    (void)state;
    check_silent(RUN("env", "CUEMU_OPTIONS=--check none", program, "variable", "faulty"));
}

static void a_blocking_launch_is_a_wait(void **state)
{
    (void)state;
    const struct outcome outcome =
        RUN("env", "CUDA_LAUNCH_BLOCKING=1", program, "variable", "faulty");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "CUDA_LAUNCH_BLOCKING makes each launch a wait");
    assert_string_equal(RUN("env", "CUDA_LAUNCH_BLOCKING=1", program, "fault").out,
                        "cudaErrorIllegalAddress\n");
    assert_string_equal(RUN("env", "CUDA_LAUNCH_BLOCKING=0", program, "fault").out,
                        "cudaSuccess\n");
}

static void a_device_string_may_come_back_from_the_host(void **state)
{
    (void)state;
    check_silent(RUN(program, "device_string"));
    check_silent(RUN(program, "device_string_by_copy"));
    check_silent(RUN("env", "CUEMU_OPTIONS=--check none", program, "device_string_in_place"));
    assert_contains(RUN(program, "device_string", "faulty").err, "error[invalid-pointer]");
}

static void gdb_meets_no_fault(void **state)
{
    (void)state;
    if (!have_program("gdb"))
        skip();
    const struct outcome outcome = RUN("env", "ASAN_OPTIONS=detect_leaks=0", "gdb", "-batch", "-nx",
                                       "-readnever", "-ex", "run", "--args", program, "input");
    assert_contains(outcome.out, "exited normally");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_early_use_is_one_race_at_its_line),
        cmocka_unit_test(a_library_that_is_loaded_late_is_checked),
        cmocka_unit_test(the_debugger_stops_at_an_early_use),
        cmocka_unit_test(what_cannot_be_seen_is_named_as_unchecked),
        cmocka_unit_test(host_code_without_cuda_links_without_the_runtime),
        cmocka_unit_test(correct_uses_without_a_wait_are_silent),
        cmocka_unit_test(nothing_is_watched_without_the_race_check),
        cmocka_unit_test(a_blocking_launch_is_a_wait),
        cmocka_unit_test(a_device_string_may_come_back_from_the_host),
        cmocka_unit_test(gdb_meets_no_fault),
    };
    return cmocka_run_group_tests(tests, build_programs, NULL);
}
