/* `cuemu compare`, `run --device gpu` and `diff`, against stand-ins for the driver and for nvcc. */
#include "support/support.h"

#include "base/words.h"

#include <stdlib.h>
#include <string.h>

static const char *library, *program;

/* `settings` are environment variables. Both strings are split as a shell would split them. */
static struct outcome cuemu_fed(const char *input, const char *settings, const char *subcommand,
                                const char *target, const char *flags)
{
    struct words command = {0};
    words_add(&command, "env");
    assert_true(words_split(&command, settings, NULL));
    WORDS_ADD(&command, build_path("bin/cuemu"), subcommand, target);
    assert_true(words_split(&command, flags, NULL));
    struct outcome outcome = run_program(input, (const char *const *)command.items);
    words_free(&command);
    return outcome;
}

static struct outcome compare(const char *settings, const char *flags)
{
    return cuemu_fed(NULL, settings, "compare", library, flags);
}

static struct outcome compare_scale(const char *settings, const char *flags)
{
    return compare(settings, formatted("--kernel scale --grid 2 --block 128 %s", flags));
}

static int build_subjects(void **state)
{
    (void)state;
    const char *driver = scratch_path("mock_driver.so");
    library = scratch_path("subjects.so");
    program = scratch_path("program");
    setenv("CUEMU_CUDA_DRIVER", driver, 1);
    setenv("CUEMU_NVCC", "tests/gpu/mock-nvcc", 1);
    assert_status(RUN("gcc", "-shared", "-fPIC", "tests/gpu/mock_driver.c", "-o", driver), 0);
    assert_status(CUEMU("cc", "--gpu", "tests/gpu/subjects.cu", "-o", library), 0);
    assert_status(CUEMU("cc", "--gpu", "tests/gpu/program.cu", "-o", program), 0);
    return 0;
}

static void equal_results_agree_without_nvcc(void **state)
{
    (void)state;
    struct outcome outcome =
        compare_scale("CUEMU_NVCC=/nonexistent", "--const factor=3 --arg n=150");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "out: 200 elements, identical; 50 with never-written values");
    assert_contains(outcome.err, "visits: 1 element, identical\n");
    assert_contains(outcome.err, "the emulator and Mock GPU (capability 9.0, nvcc 99.0.1) agree\n");
}

static void a_planted_difference_is_real(void **state)
{
    (void)state;
    struct outcome outcome = compare("", "--kernel planted --grid 1 --block 64");
    assert_status(outcome, 1);
    assert_golden(outcome.err, "tests/gpu/planted.txt");
}

static void both_sides_get_the_same_shared_memory_limit(void **state)
{
    (void)state;
    assert_status(compare_scale("", "--shmem 60000 --max-shmem 1000000"), 0);
    struct outcome outcome = compare_scale("", "--shmem 60000 --max-shmem 50000");
    assert_contains(outcome.err, "error[launch-config]");
    assert_contains(outcome.err, "error: scale failed on Mock GPU");
}

static void the_gpu_gets_the_cluster(void **state)
{
    (void)state;
    const struct outcome outcome = cuemu_fed(
        NULL, "", "run", library, "--device gpu --kernel scale --grid 8,2 --block 4 --cluster 8,2");
    assert_status(outcome, 0);
    assert_string_equal(outcome.out, "clusters of 8,2,1\n");
}

static void ptx_goes_to_the_driver_as_it_is(void **state)
{
    (void)state;
    const char *const ptx = "tests/cli/kernels.ptx", *const image = scratch_path("image");
    const struct outcome outcome =
        cuemu_fed(NULL, formatted("CUEMU_NVCC=/nonexistent 'MOCK_IMAGE=%s'", image), "compare", ptx,
                  "--kernel last_wins --grid 1 --block 1 --arg '0=(int)fill:2:7'");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "the emulator and Mock GPU (capability 9.0, from PTX) agree\n");
    assert_string_equal(file_contents(image), file_contents(ptx));
}

static void last_bits_are_rounding(void **state)
{
    (void)state;
    const char *nudge = "'MOCK_STORE=1=2.0000005 130=260.00003'";
    struct outcome outcome = compare_scale(nudge, "");
    assert_status(outcome, 1);
    assert_golden(outcome.err, "tests/gpu/rounding.txt");
    assert_status(compare_scale(nudge, "--ulp 1"), 1);
    outcome = compare_scale(nudge, "--ulp 2");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "2 of them equal only within the tolerance");
}

static void another_order_is_told_from_a_real_difference(void **state)
{
    (void)state;
    struct outcome outcome = compare("", "--kernel sum --grid 1 --block 5");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "total[0]: emulator 16777220, GPU 16777216\n");
    assert_contains(outcome.err, "verdict: order dependence");
    outcome = compare("MOCK_STORE=0=16000000", "--kernel sum --grid 1 --block 5");
    assert_contains(outcome.err, "verdict: a real difference");
}

static void nan_and_signed_zero(void **state)
{
    (void)state;
    struct outcome outcome = compare_scale("MOCK_STORE=0=-0", "--arg in=0,nan --arg n=2");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "equal in value");
    assert_contains(outcome.err, "1 zero of the other sign; 1 NaN with other bits");
    outcome = compare_scale("MOCK_STORE=3=nan", "--atol 1e30");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "1 with a NaN or an infinity on one side");
    assert_lacks(outcome.err, "would pass");
}

static void pointers_are_compared_by_what_they_point_to(void **state)
{
    (void)state;
    struct outcome outcome = compare("", "--kernel chain --grid 1 --block 4");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "nodes: 4 elements, identical\n");
}

static void printf_is_a_set_of_lines(void **state)
{
    (void)state;
    struct outcome outcome = compare("", "--kernel speak --grid 1 --block 3");
    assert_status(outcome, 0);
    assert_string_equal(outcome.out, "thread 0\nthread 1\nthread 2\n");
    assert_contains(outcome.err, "printf: 3 lines, identical but for their order\n");
    outcome = compare("", "--kernel speak --grid 1 --block 3 --arg gpu_offset=1 --atol 5");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "emulator only, line 1: thread 0\n  GPU only, line 1: thread 3\n");
}

static void a_fault_stands_beside_its_finding(void **state)
{
    (void)state;
    const char *flags = "--kernel scale --grid 2 --block 128 --arg n=256";
    struct outcome outcomes[] = {
        compare("MOCK_FAULT=700", flags),
        cuemu_fed(NULL, "MOCK_FAULT=700", "run", library, formatted("%s --device gpu", flags)),
    };
    for (size_t i = 0; i < 2; i++) {
        assert_status(outcomes[i], 1);
        assert_contains(outcomes[i].err, "error[out-of-bounds]");
        assert_contains(outcomes[i].err, "CUDA_ERROR_ILLEGAL_ADDRESS (700): a bad address");
    }
    struct outcome unexplained = compare_scale("MOCK_FAULT=700", "");
    assert_status(unexplained, 1);
    assert_contains(unexplained.err, "found no error that would explain it");
}

static void a_wrong_result_on_the_gpu_blames_no_thread(void **state)
{
    (void)state;
    struct outcome outcome = cuemu_fed(NULL, "", "run", library,
                                       "--kernel scale --grid 1 --block 2 --device gpu "
                                       "--arg out=empty:2 --print out --expect out=0,3");
    assert_status(outcome, 1);
    assert_string_equal(outcome.out, "out = {0, 2}\n");
    assert_contains(outcome.err, "out[1] = 2, expected 3");
    assert_lacks(outcome.err, "thread");
}

static void a_hang_stays_off_the_gpu(void **state)
{
    (void)state;
    struct outcome outcome = compare("", "--kernel await_flag --grid 1 --block 1 "
                                         "--arg flag=zeros:1 --max-steps 100000");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "not run on the GPU");
}

static void what_is_missing_is_named(void **state)
{
    (void)state;
    static const struct {
        const char *settings, *flags, *phrase;
    } cases[] = {
        {"CUEMU_CUDA_DRIVER=/nonexistent", "", "driver is not installed"},
        {"CUEMU_CUDA_DRIVER=libm.so.6", "", "lacks cuInit"},
        {"MOCK_INIT=100", "", "there is no GPU to run on"},
        {"MOCK_INIT=34", "", "the toolkit's stub"},
        {"MOCK_CAPABILITY=86", "", "build it with -arch=sm_86"},
        {"", "--only-blocks 0", "leave out --only-blocks"},
        {"", "--ignore-lines '('", "regular expression"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = compare_scale(cases[i].settings, cases[i].flags);
        assert_status(outcome, 2);
        assert_contains(outcome.err, cases[i].phrase);
    }
    const char *shape = "--grid 4 --block 256", *source = "kernels/vector_add.c";
    struct outcome outcome = cuemu_fed(NULL, "CUEMU_NVCC=/nonexistent", "compare", source, shape);
    assert_status(outcome, 2);
    assert_contains(outcome.err, "there is no nvcc");
    assert_status(CUEMU("cc", source, "-o", scratch_path("plain.so")), 0);
    outcome = cuemu_fed(NULL, "", "compare", scratch_path("plain.so"), shape);
    assert_status(outcome, 2);
    assert_contains(outcome.err, "holds no GPU code; build it with 'cuemu cc --gpu'");
}

static void a_source_is_built_for_the_gpu_at_hand(void **state)
{
    (void)state;
    const char *log = scratch_path("nvcc.log");
    struct outcome outcome =
        cuemu_fed(NULL, formatted("MOCK_CAPABILITY=86 'MOCK_NVCC_LOG=%s'", log), "compare",
                  "tests/gpu/subjects.cu",
                  "--kernel 'repeat<7>' --grid 1 --block 8 --arg out=empty:8 '-DWORD=a b'");
    assert_status(outcome, 0);
    const char *asked = file_contents(log);
    assert_contains(asked, "-arch=sm_86");
    assert_lacks(asked, "--fmad=false");
    assert_contains(asked, "\nWORD\\=a\\ b\n");
    assert_contains(asked, "(void *)repeat<7>;");
}

static void nvcc_gets_the_flags_of_the_emulators_build(void **state)
{
    (void)state;
    const char *const log = scratch_path("flags.log");
    assert_status(RUN("env", formatted("MOCK_NVCC_LOG=%s", log),
                      "NVCC_APPEND_FLAGS=--fmad=false -DA,B", build_path("bin/cuemu"), "cc",
                      "--gpu", "tests/gpu/program.cu", "-arch=sm_90a", "-O2", "-std=gnu++14",
                      "-default-stream", "per-thread", "-Xcompiler", "-DHOST,-fopenmp",
                      "-maxrregcount", "32", "-G", "-lcuda", "-o", scratch_path("flagged")),
                  0);
    static const char *const expected[] = {" -gencode=arch=compute_90a,code=sm_90a ",
                                           " -maxrregcount=32 -G --fmad=false -std=c++14 ",
                                           "\nA\n\\-D\nB\n",
                                           " -lcuda ",
                                           "PER\\_THREAD",
                                           "\n\\-O2\n\\-DHOST\n\\-fopenmp\n"};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_contains(file_contents(log), expected[i]);
}

static void nvcc_sends_no_escape_to_the_terminal(void **state)
{
    (void)state;
    const struct outcome outcome =
        cuemu_fed(NULL, "'MOCK_NVCC_SAYS=quoted \033[2J'", "compare", "tests/gpu/subjects.cu",
                  "--kernel 'repeat<7>' --grid 1 --block 8 --arg out=empty:8 -DSAYS");
    assert_contains(outcome.err, "quoted \\x1b[2J");
    assert_lacks(outcome.err, "\033");
}

static void a_gpu_elsewhere_is_compared_by_diff(void **state)
{
    (void)state;
    const char *gpu = scratch_path("gpu"), *emulator = scratch_path("emulator");
    const char *flags = "--kernel scale --grid 2 --block 128 --arg in=random:200:7 --arg n=190";
    const char *on_gpu = formatted("%s --device gpu --save-all '%s'", flags, gpu);
    assert_status(
        cuemu_fed(NULL, "", "run", library, formatted("%s --save-all '%s'", flags, emulator)), 0);
    assert_status(cuemu_fed(NULL, "MOCK_STORE=195=1", "run", library, on_gpu), 0);
    struct outcome outcome = CUEMU("diff", gpu, emulator);
    assert_status(outcome, 0);
    assert_contains(outcome.err, "in: 200 elements, identical\n");

    assert_status(cuemu_fed(NULL, "MOCK_STORE=5=9", "run", library, on_gpu), 0);
    outcome = CUEMU("diff", gpu, emulator);
    assert_status(outcome, 1);
    assert_contains(outcome.err, "out: 1 of 200 elements differs");
    assert_status(CUEMU("diff", gpu, emulator, "--atol=9"), 0);
    scratch_file("gpu/extra.txt", "1\n");
    outcome = CUEMU("diff", "--atol", "9", emulator, gpu);
    assert_status(outcome, 1);
    assert_contains(outcome.err, "extra.txt: only in");
}

static void diff_takes_files_and_refuses_nonsense(void **state)
{
    (void)state;
    const char *three = scratch_file("three.txt", "1 2 3\n"), *folder = scratch_path("nothing");
    assert_status(CUEMU("diff", three, scratch_file("same.csv", "1.0,2.0,3.0\n")), 0);
    struct outcome outcome = CUEMU("diff", three, scratch_file("two.txt", "1 2\n"));
    assert_status(outcome, 1);
    assert_contains(outcome.err, "the sizes differ");
    assert_status(RUN("mkdir", folder), 0);
    assert_status(CUEMU("diff", folder, folder), 2);
    assert_status(CUEMU("diff", folder, three), 2);
    assert_status(CUEMU("diff", three), 2);
    assert_status(CUEMU("diff", three, three, "--ulp"), 2);
    assert_status(CUEMU("diff", three, scratch_path("missing.npy")), 2);
}

static struct outcome compare_program(const char *settings, const char *flags)
{
    return cuemu_fed(NULL, settings, "compare", program, flags);
}

static void programs_are_compared_by_output_and_status(void **state)
{
    (void)state;
    struct outcome outcome = compare_program("", "-- 2");
    assert_status(outcome, 0);
    assert_string_equal(outcome.out, "result 0.333333\ntook 1 ms\n");
    assert_contains(outcome.err, "output: 2 lines, identical\nexit status: 2 on both\n");
    outcome = compare_program("MOCK_STATUS=3", "");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "exit status: emulator 0, GPU 3\n");

    const char *drift = "MOCK_RESULT=0.333335 MOCK_TIME=2";
    assert_status(compare_program(drift, "--ignore-lines ms$"), 1);
    assert_status(compare_program(drift, "--rtol 1e-5"), 1);
    assert_status(compare_program(drift, "--rtol 1e-5 --ignore-lines ms$"), 0);
    assert_status(cuemu_fed(NULL, "MOCK_STATUS=7", "run", program, "--device gpu"), 7);

    const char *json = scratch_path("findings.json");
    outcome = compare_program("OVERRUN=1 MOCK_STATUS=1", formatted("--json '%s'", json));
    assert_status(outcome, 1);
    assert_contains(file_contents(json), "out-of-bounds");
}

static void a_programs_difference_reaches_the_reports(void **state)
{
    (void)state;
    const char *const json = scratch_path("differs.json"), *const sarif =
                                                               scratch_path("differs.sarif");
    const char *const flags = formatted("--json '%s' --sarif '%s'", json, sarif);
    assert_status(compare_program("MOCK_STATUS=3", flags), 1);
    assert_contains(file_contents(json), "exit status: emulator 0, GPU 3");
    assert_contains(file_contents(sarif), "exit status: emulator 0, GPU 3");
    assert_contains(file_contents(sarif), "tests/gpu/program.cu");

    assert_status(compare_program("OVERRUN=1 MOCK_TIME=2", flags), 1);
    assert_contains(file_contents(json), "out-of-bounds");
    assert_contains(file_contents(json), "GPU only, line 2: took 2 ms");

    assert_status(compare_program("", flags), 0);
    const char *const agreed = file_contents(json);
    assert_status(CUEMU("run", program, "--json", json), 0);
    assert_string_equal(agreed, file_contents(json));
}

static void both_programs_read_the_same_input(void **state)
{
    (void)state;
    struct outcome outcomes[] = {
        cuemu_fed("12\n", "", "compare", program, "-- 0 read"),
        RUN("sh", "-c", "echo 12 | \"$@\"", "sh", build_path("bin/cuemu"), "compare", program, "--",
            "0", "read"),
    };
    for (size_t i = 0; i < 2; i++) {
        assert_status(outcomes[i], 0);
        assert_contains(outcomes[i].out, "result 4.000000\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_results_agree_without_nvcc),
        cmocka_unit_test(a_planted_difference_is_real),
        cmocka_unit_test(both_sides_get_the_same_shared_memory_limit),
        cmocka_unit_test(the_gpu_gets_the_cluster),
        cmocka_unit_test(ptx_goes_to_the_driver_as_it_is),
        cmocka_unit_test(last_bits_are_rounding),
        cmocka_unit_test(another_order_is_told_from_a_real_difference),
        cmocka_unit_test(nan_and_signed_zero),
        cmocka_unit_test(pointers_are_compared_by_what_they_point_to),
        cmocka_unit_test(printf_is_a_set_of_lines),
        cmocka_unit_test(a_fault_stands_beside_its_finding),
        cmocka_unit_test(a_wrong_result_on_the_gpu_blames_no_thread),
        cmocka_unit_test(a_hang_stays_off_the_gpu),
        cmocka_unit_test(what_is_missing_is_named),
        cmocka_unit_test(a_source_is_built_for_the_gpu_at_hand),
        cmocka_unit_test(nvcc_gets_the_flags_of_the_emulators_build),
        cmocka_unit_test(nvcc_sends_no_escape_to_the_terminal),
        cmocka_unit_test(a_gpu_elsewhere_is_compared_by_diff),
        cmocka_unit_test(diff_takes_files_and_refuses_nonsense),
        cmocka_unit_test(programs_are_compared_by_output_and_status),
        cmocka_unit_test(a_programs_difference_reaches_the_reports),
        cmocka_unit_test(both_programs_read_the_same_input),
    };
    return cmocka_run_group_tests(tests, build_subjects, NULL);
}
