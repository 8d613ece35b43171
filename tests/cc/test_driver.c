/* `cuemu cc` as a command: its refusals, and kernels in plain C. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/words.h"
#include "cc/toolchain.h"
#include "support/support.h"

static const char *kernel_file(void)
{
    return scratch_file("kernel.c", "#include <cuemu/kernel.h>\n"
                                    "__global__ void k(float *x)\n"
                                    "{\n"
                                    "    if (threadIdx.x == 0)\n"
                                    "        x[0] = x[0] * x[0] - x[1];\n"
                                    "    if (threadIdx.x == 99)\n"
                                    "        x[1] = 0;\n"
                                    "}\n");
}

/* The square of the first number is the second only after rounding. */
static const char *result_of(const char *library)
{
    struct outcome ran = CUEMU("run", library, "--grid", "1", "--block", "4", "--arg",
                               "x=4097,16785408", "--print", "x");
    assert_status(ran, 0);
    return ran.out;
}

static void assert_refused(struct outcome outcome, const char *message)
{
    assert_status(outcome, 2);
    assert_contains(outcome.err, message);
}

static void bad_usage_names_the_cause(void **state)
{
    (void)state;
    const char *source = kernel_file();
    assert_refused(CUEMU("cc"), "no .c, .cu, .cpp or .ptx file");
    assert_refused(CUEMU("cc", source, "--sideways"), "unknown flag '--sideways'");
    assert_refused(CUEMU("cc", source, "-o"), "-o needs a value");
    assert_refused(CUEMU("cc", source, "-arch=sm_999"), "999");
    assert_refused(CUEMU("cc", source, "-rdc=perhaps"), "true or false");
    assert_refused(CUEMU("cc", "absent.cu"), "cannot read 'absent.cu'");
    assert_refused(CUEMU("cc", source, "-o", source), "would overwrite");
    const char *link = scratch_path("link.d");
    assert_status(RUN("ln", "-s", source, link), 0);
    assert_refused(CUEMU("cc", "-c", source, "-MD", "-MF", link), "would overwrite");
    assert_refused(CUEMU("cc", source, "-o", scratch_path("kernel.h")), "named like a source");
    assert_refused(CUEMU("run", source, "--grid", "1", "--block", "1", "-o", "out"),
                   "for `cuemu cc`");
    assert_refused(CUEMU("run", source, "--grid", "1", "--block", "1", "--dryrun"),
                   "--dryrun is not supported");
    const char *circle = scratch_file("circle", formatted("-optf %s", scratch_path("circle")));
    assert_refused(CUEMU("cc", "--options-file", circle), "in a circle");
}

static struct outcome compile_cuda(const char *code)
{
    return CUEMU("cc", "-c", scratch_file("bad.cu", code), "-o", scratch_path("bad.o"));
}

static void what_cuemu_lacks_is_refused_by_name(void **state)
{
    (void)state;
    static const char *const headers[][2] = {
        {"thrust/sort.h", "Thrust"}, {"cub/cub.cuh", "CUB"},        {"cuda/atomic", "libcu++"},
        {"cublas_v2.h", "cuBLAS"},   {"curand_kernel.h", "cuRAND"},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        struct outcome built = compile_cuda(formatted("\n#include <%s>\n", headers[i][0]));
        assert_refused(built, formatted("%s is not supported", headers[i][1]));
        assert_contains(built.err, "bad.cu:2:");
    }
    assert_refused(CUEMU("cc", kernel_file(), "-lcublas"), "cuBLAS is not supported");
    assert_refused(CUEMU("cc", "-ptx", kernel_file()), "PTX files");

    struct outcome built =
        compile_cuda("__global__ void k(float *x)\n{\n"
                     "asm volatile(\"tcgen05.fence::after_thread_sync;\");\n}\n");
    assert_refused(built, "tcgen05");
    assert_contains(built.err, "bad.cu:3:");
    assert_refused(compile_cuda("__global__ void a() {}\n__global__ void b() { a<<<1, 1>>>(); }\n"),
                   "bad.cu:2:23: error: device-side launches");
}

static void errors_are_shown_once_at_the_users_line_and_column(void **state)
{
    (void)state;
    struct outcome built = compile_cuda("__global__ void k(int) {}\n"
                                        "void f() { k<<<1,\n   1, 0, NULL>>>(   absent); }\n");
    assert_refused(built, "bad.cu:3:21: error:");
    assert_lacks(strstr(built.err, "error:") + 1, "error:");
    assert_refused(compile_cuda("__device__ int d() { return 1; }\nint f() { return d(); }\n"),
                   "bad.cu:2:19: error: host code calls");
    assert_refused(compile_cuda("extern __device__ int x;\n__global__ void k() { x = 1; }\n"),
                   "-rdc=true");
}

static void the_wrong_compiler_is_explained(void **state)
{
    (void)state;
    const char *other = scratch_file("other-gcc", "#!/bin/sh\n"
                                                  "[ \"$1\" = --version ] && echo 'other 99.1'\n");
    assert_int_equal(chmod(other, S_IRWXU), 0);
    const char *const compilers[][2] = {{other, "it is other 99.1"},
                                        {"absent-gcc", "cannot be run"}};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        struct outcome built =
            RUN("env", formatted("CUEMU_CC=%s", compilers[i][0]), build_path("bin/cuemu"), "cc",
                kernel_file(), "-o", scratch_path("wrong.so"));
        assert_refused(built, compilers[i][1]);
        assert_contains(built.err, "build cuemu again");
    }
}

static void multiply_and_add_fuse_unless_that_is_turned_off(void **state)
{
    (void)state;
    const char *library = scratch_path("fmad.so");
    assert_status(CUEMU("cc", "--fmad=false", "-O2", "-march=native", kernel_file(), "-o", library),
                  0);
    assert_contains(result_of(library), "{0,");
    assert_status(CUEMU("cc", "-Xcompiler=-ffp-contract=off", kernel_file(), "-o", library), 0);
    assert_contains(result_of(library), "{1,");
}

static void run_takes_the_compilers_flags_and_builds_anew_for_them(void **state)
{
    (void)state;
    assert_contains(result_of(kernel_file()), "{1,");
    setenv("NVCC_APPEND_FLAGS", formatted("-optf %s", scratch_file("more", "-G -t 2")), 1);
    const char *const debugged = result_of(kernel_file());
    scratch_file("more", "-maxrregcount 32");
    const char *const tuned = result_of(kernel_file());
    unsetenv("NVCC_APPEND_FLAGS");
    assert_contains(debugged, "{0,");
    assert_contains(tuned, "{1,");
}

static void host_flags_are_for_host_code(void **state)
{
    (void)state;
    const char *const source = "tests/cc/programs/qualifiers.cu",
                      *program = scratch_path("qualifiers");
    const char *const strict =
        "-Wall,-Wextra,-Wconversion,-Wshadow,-Werror,-ffast-math,-mfpmath=387";
    const struct outcome built =
        CUEMU("cc", source, "-arch=sm_103a", "-O2", "-Xcompiler", strict, "-o", program);
    assert_status(built, 0);
    assert_string_equal(built.err, "");
    assert_status(RUN(program), 0);
    const struct outcome warned = CUEMU("cc", "-c", source, "-arch=sm_103a", "-DSLOPPY_HOST",
                                        "-Xcompiler", strict, "-o", program);
    assert_refused(warned, "idle_on_host");
    assert_contains(warned.err, "idle_on_both");
    assert_lacks(warned.err, "idle_on_device");

    const char *const plain = scratch_file(
        "aligned.c",
        "#include <cuemu/kernel.h>\n"
        "__global__ void k(void) { int idle; __shared__ alignas(64) int t[2]; t[0] = 0; }\n");
    assert_string_equal(CUEMU("cc", "-c", plain, "-Xcompiler=-Wall", "-o", program).err, "");
    assert_contains(CUEMU("cc", "-c", plain, "-Wall", "-o", program).err, "idle");
}

static void ccbin_keeps_the_host_checks_if_it_names_the_plugins_compiler(void **state)
{
    (void)state;
    const char *const source = scratch_file("plain.cpp", "int f() { return 1; }\n");
    const char *const own = toolchain_find(NULL)->cxx, *const object = scratch_path("plain.o");
    const char *const other =
        scratch_file("other-g++", formatted("#!/bin/sh\nexec %s \"$@\"\n", own));
    assert_int_equal(chmod(other, S_IRWXU), 0);
    assert_contains(CUEMU("cc", "-v", "-ccbin", own, "-c", source, "-o", object).err, "side=plain");
    const struct outcome foreign = CUEMU("cc", "-v", "-ccbin", other, "-c", source, "-o", object);
    assert_status(foreign, 0);
    assert_lacks(foreign.err, "-fplugin");
}

static void cflags_are_all_that_gcc_needs(void **state)
{
    (void)state;
    const char *library = scratch_path("own.so");
    struct words command = {0};
    WORDS_ADD(&command, toolchain_find(NULL)->cc, "-shared", kernel_file(), "-o", library);
    assert_true(words_split(&command, CUEMU("cc", "--cflags").out, NULL));
    assert_status(run_program(NULL, (const char *const *)command.items), 0);
    words_free(&command);
    struct outcome ran = CUEMU("run", library, "--grid", "1", "--block", "1", "--arg", "x=zeros:1");
    assert_status(ran, 1);
    assert_contains(ran.err, "kernel.c:5");
}

static void gcov_counts_the_threads_on_each_line(void **state)
{
    (void)state;
    if (!have_program("gcov"))
        skip();
    static const char *const languages[] = {"c", "cu"};
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        const char *library = scratch_path("covered.so");
        assert_status(CUEMU("cc", "--coverage", "-x", languages[i], kernel_file(), "-o", library),
                      0);
        result_of(library);
        const char *counts = RUN("gcov", "--stdout", scratch_path("kernel.gcda")).out;
        assert_contains(counts, "4*:    4:    if (threadIdx.x == 0)");
        assert_contains(counts, "1*:    5:");
        assert_contains(counts, "#####:    7:");
        assert_status(RUN("rm", scratch_path("kernel.gcda")), 0);
    }
}

static void odd_paths_and_encodings_just_work(void **state)
{
    (void)state;
    const char *name = "it's \"caf\xc3\xa9\" $(x); a,b\\c.cu";
    const char *source = scratch_file(name, "\xef\xbb\xbf// caf\xe9\r\n"
                                            "#define LAUNCH(k) \\\r\n    k<<<1, 1>>>(0)\r\n"
                                            "__global__ void k(int *p) {  *p = 1; }\r\n"
                                            "int main() { LAUNCH(k); }\r\n");
    const char *program = scratch_path("a \"b\", c");
    assert_status(CUEMU("cc", source, "-o", program), 0);
    struct outcome ran = RUN(program);
    assert_status(ran, 1);
    assert_contains(ran.err, formatted("%s:4", name));
    assert_contains(ran.err, formatted("%s:5", name));
}

static void messages_send_no_escapes(void **state)
{
    (void)state;
    const char *const source = scratch_file(
        "escapes.c", "#warning \033]0;title\a\nint a = b; /* \033[8m\033[K \xc2\x9b */\n");
    const char *const object = scratch_path("escapes.o");
    const struct outcome plain = CUEMU("cc", "-c", source, "-o", object);
    assert_status(plain, 2);
    assert_contains(plain.err, "int a = b;");
    assert_null(strpbrk(plain.err, "\033\a"));
    assert_lacks(plain.err, "\xc2\x9b");

    const struct outcome coloured =
        RUN("env", "-u", "GCC_COLORS", build_path("bin/cuemu"), "cc", "-c", source, "-o", object,
            "-Xcompiler", "-fdiagnostics-color=always");
    assert_status(coloured, 2);
    assert_contains(coloured.err, "\033[01;31m\033[Kerror: \033[m\033[K");
    assert_lacks(coloured.err, "\033[8m");

    const struct outcome warned = CUEMU("cc", "-c", source, "-o", object, "-Db=1");
    assert_status(warned, 0);
    assert_contains(warned.err, "title");
    assert_null(strpbrk(warned.err, "\033\a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_send_no_escapes),
        cmocka_unit_test(bad_usage_names_the_cause),
        cmocka_unit_test(what_cuemu_lacks_is_refused_by_name),
        cmocka_unit_test(errors_are_shown_once_at_the_users_line_and_column),
        cmocka_unit_test(the_wrong_compiler_is_explained),
        cmocka_unit_test(multiply_and_add_fuse_unless_that_is_turned_off),
        cmocka_unit_test(run_takes_the_compilers_flags_and_builds_anew_for_them),
        cmocka_unit_test(host_flags_are_for_host_code),
        cmocka_unit_test(ccbin_keeps_the_host_checks_if_it_names_the_plugins_compiler),
        cmocka_unit_test(cflags_are_all_that_gcc_needs),
        cmocka_unit_test(gcov_counts_the_threads_on_each_line),
        cmocka_unit_test(odd_paths_and_encodings_just_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
