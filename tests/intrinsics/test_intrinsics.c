/* The device headers: held to results recorded on a GPU, and to what programs do with them.
 * docs/arithmetic.md says how the recordings are made.
 */
#include <string.h>

#include "support/support.h"

static void every_intrinsic_matches_the_recording(void **state)
{
    (void)state;
    struct outcome run = CUEMU("run", "tests/intrinsics/sweep.cu", "--fmad=false", "--check",
                               "none", "--", "check", "tests/intrinsics/sweep.recorded");
    assert_lacks(run.out, "FAILED");
    assert_contains(run.out, " rows match");
    assert_status(run, 0);
}

static void groups_and_matrices_match_the_recording(void **state)
{
    (void)state;
    struct outcome run =
        CUEMU("run", "tests/intrinsics/collectives.cu", "--fmad=false", "--strict");
    assert_status(run, 0);
    const char *after_label = recording_in("tests/intrinsics/collectives.recorded");
    assert_string_equal(run.out, after_label);
}

static void fast_arithmetic_matches_the_recordings(void **state)
{
    (void)state;
    static const char *const builds[][3] = {{"--use_fast_math", "-O0", "fast_math"},
                                            {"--ftz=true", "-O2", "ftz"}};
    const char *program = scratch_path("fast");
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        assert_status(CUEMU("cc", "--fmad=false", builds[i][0], builds[i][1],
                            "tests/intrinsics/fast_math.cu", "-o", program),
                      0);
        const char *recorded =
            file_contents(formatted("tests/intrinsics/%s.recorded", builds[i][2]));
        assert_string_equal(RUN(program).out, strchr(recorded, '\n') + 1);
    }
}

static void products_are_fused_where_nvcc_fuses_them(void **state)
{
    const char *program = scratch_path("fusing");
    const char *recorded = recording_in("tests/intrinsics/fusing.recorded");
    assert_status(CUEMU("cc", *state, "tests/intrinsics/fusing.cu", "-o", program), 0);
    assert_string_equal(RUN(program).out, recorded);
    assert_string_equal(RUN(program, "without-fma").out, recorded);
}

static void assert_plain_c_runs(const char *target)
{
    struct outcome run = CUEMU("run", target, "--grid", "1", "--block", "16,4", "--shmem", "256");
    assert_status(run, 0);
    assert_contains(run.err, "no findings");
    assert_string_equal(run.out, "32 68 -1099511627839 4 -2\n");

    run = CUEMU("run", target, "--grid", "1", "--block", "16,4", "--shmem", "256", "--arg",
                "half=0.25");
    assert_status(run, 1);
    assert_contains(run.err, "error[assert]");
    assert_contains(run.err, "abs(-half) == 0.5f");
}

static void plain_c_runs_with_the_plugin(void **state)
{
    (void)state;
    assert_plain_c_runs("tests/intrinsics/plain.c");
}

static void plain_c_runs_with_another_compiler(void **state)
{
    const char *compiler = *state, *library = scratch_path("plain.so");
    if (!have_program(compiler))
        skip();
    assert_status(RUN(compiler, "-g", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror",
                      "-Iinclude", "tests/intrinsics/plain.c", "-o", library),
                  0);
    assert_plain_c_runs(library);
}

static void plain_c_builds_with_nvcc(void **state)
{
    (void)state;
    if (!have_program("nvcc"))
        skip();
    assert_status(RUN("nvcc", "-x", "cu", "-arch=sm_90", "-ptx", "-Iinclude",
                      "tests/intrinsics/plain.c", "-o", scratch_path("plain.ptx")),
                  0);
}

static const char *programs(void)
{
    static const char *library;
    if (!library) {
        const char *path = scratch_path("programs.so");
        assert_status(CUEMU("cc", "-arch=sm_35", "tests/intrinsics/programs.cu", "-o", path), 0);
        library = path;
    }
    return library;
}

static void programs_may_define_their_own_overloads(void **state)
{
    (void)state;
    assert_status(CUEMU("run", programs(), "--kernel", "own_overloads", "--grid", "2", "--block",
                        "32", "--arg", "sum=zeros:1", "--arg", "most=zeros:1", "--expect",
                        "sum=fill:1:32", "--expect", "most=fill:1:3", "--strict"),
                  0);
}

static void halves_convert_and_assign_as_in_cuda(void **state)
{
    (void)state;
    assert_status(CUEMU("run", programs(), "--kernel", "half_spellings", "--cc", "9.0", "--grid",
                        "1", "--block", "1", "--arg", "out=empty:3", "--expect", "out=12,-3,0"),
                  0);
}

static void a_coalesced_group_holds_the_lanes_in_a_branch(void **state)
{
    (void)state;
    assert_status(CUEMU("run", programs(), "--kernel", "ranks_in_a_branch", "--cc", "9.0", "--grid",
                        "1", "--block", "32", "--arg", "next=zeros:1", "--arg", "order=empty:4",
                        "--expect", "order=3,11,19,27"),
                  0);
}

static int line_with(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    assert_non_null(found);
    int line = 1;
    for (; text < found; text++)
        line += *text == '\n';
    return line;
}

static void bugs_made_through_headers_are_found_on_the_users_line(void **state)
{
    static const struct {
        const char *kernel, *capability, *input, *kind;
    } bugs[] = {
        {"load_past_end", "9.0", "in=zeros:31", "[out-of-bounds]"},
        {"half_never_written", "9.0", "in=empty:32", "[uninitialized]"},
        {"half_overflow", "9.0", "in=fill:32:300", "[nan]"},
        {"half_overflow", "5.0", "in=fill:32:3", "[launch-config]"},
        {"read_before_wait", "9.0", "in=zeros:32", "[race]"},
        {"odd_tile", "9.0", "in=null", "[warp-mask]"},
        {"odd_stride", "9.0", "in=zeros:300", "[misaligned]"},
        {"half_a_warp", "9.0", "in=null", "[warp-mask]"},
        {"too_new", "6.0", "in=zeros:1", "[launch-config]"},
    };
    (void)state;
    const char *source = file_contents("tests/intrinsics/programs.cu");
    for (size_t i = 0; i < sizeof bugs / sizeof *bugs; i++) {
        struct outcome run =
            CUEMU("run", programs(), "--kernel", bugs[i].kernel, "--grid", "1", "--block", "32",
                  "--cc", bugs[i].capability, "--arg", bugs[i].input, "--arg", "out=zeros:32",
                  "--check", "all,nan", "--strict");
        int line = line_with(source, formatted("/* %s */", bugs[i].kernel));
        assert_status(run, 1);
        assert_contains(run.err, bugs[i].kind);
        assert_contains(run.err, formatted("programs.cu:%d", line));
    }
}

static void host_code_uses_vectors_and_halves_without_the_plugin(void **state)
{
    (void)state;
    const char *source = scratch_file("host.cpp", "#include <cuda_bf16.h>\n"
                                                  "static int min, max, threadIdx;\n"
                                                  "int main() {\n"
                                                  "    __half2 pair = {1.5f, 2049};\n"
                                                  "    pair += pair;\n"
                                                  "    return dim3(2).y + (int)pair.x + "
                                                  "(int)pair.y / 1024 + min + max + threadIdx;\n"
                                                  "}\n");
    const char *program = scratch_path("host");
    assert_status(CUEMU("cc", source, "-o", program), 0);
    assert_status(RUN(program), 1 + 3 + 4);
}

static void alias_headers_bring_what_they_name(void **state)
{
    (void)state;
    const char *source =
        scratch_file("aliases.c", "#include <vector_types.h>\nfloat4 vector;\n"
                                  "#include <builtin_types.h>\ncudaError_t error;\n"
                                  "#include <device_launch_parameters.h>\n"
                                  "cudaError_t (*call)(void) = cudaDeviceSynchronize;\n");
    assert_status(CUEMU("cc", "-c", source, "-o", scratch_path("aliases.o")), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_intrinsic_matches_the_recording),
        cmocka_unit_test_prestate(products_are_fused_where_nvcc_fuses_them, "-O0"),
        cmocka_unit_test_prestate(products_are_fused_where_nvcc_fuses_them, "-O2"),
        cmocka_unit_test(fast_arithmetic_matches_the_recordings),
        cmocka_unit_test(groups_and_matrices_match_the_recording),
        cmocka_unit_test(plain_c_runs_with_the_plugin),
        cmocka_unit_test_prestate(plain_c_runs_with_another_compiler, "gcc"),
        cmocka_unit_test_prestate(plain_c_runs_with_another_compiler, "clang"),
        cmocka_unit_test(plain_c_builds_with_nvcc),
        cmocka_unit_test(programs_may_define_their_own_overloads),
        cmocka_unit_test(halves_convert_and_assign_as_in_cuda),
        cmocka_unit_test(a_coalesced_group_holds_the_lanes_in_a_branch),
        cmocka_unit_test(bugs_made_through_headers_are_found_on_the_users_line),
        cmocka_unit_test(host_code_uses_vectors_and_halves_without_the_plugin),
        cmocka_unit_test(alias_headers_bring_what_they_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
