/* A part of CUDA that cuemu lacks is refused by name, at the user's line. */
#include "support/support.h"

#include "base/alloc.h"
#include "cc/refuse_names.h"

#include <stdlib.h>
#include <string.h>

static struct outcome compile(const char *name, const char *code)
{
    struct outcome built = CUEMU("cc", scratch_file(name, code), "-o", scratch_path("out"));
    assert_status(built, 2);
    return built;
}

static const char *refusal_of(const char *message)
{
    struct error error = {0};
    return refuse_names_check_messages(message, &error) ? "none" : formatted("%s", error.message);
}

static void each_complaint_of_the_compiler_is_understood(void **state)
{
    (void)state;
    static const char *const lines[][2] = {
        {"surface<void, 2> image;", "surface references"},
        {"void b() { tex1DLayeredLod<float>(1, 0, 0, 0); }", "mipmapped textures"},
        {"void c(bool *is) { tex2D<float>(1, 0.f, 0.f, is); }", "sparse textures"},
        {"cooperative_groups::multi_grid_group grids;", "multi-device launches"},
        {"int f(cudaDeviceProp p) { return p.colour; }", "'colour' is not supported, if"},
    };
    const char *code = "#include <cooperative_groups.h>\n";
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        code = formatted("%s%s\n", code, lines[i][0]);
    const char *messages = compile("all.cu", code).err;
    assert_contains(messages, "all.cu:2:1: 'surface': cuemu does not support surface references");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *message = messages;
        do
            assert_non_null(message = strstr(message + 1, formatted("all.cu:%zu:", i + 2)));
        while (strncmp(strchr(message, ' '), " error", strlen(" error")) != 0);
        const char *line = formatted("%.*s", (int)strcspn(message, "\n"), message);
        assert_contains(strstr(line, "cuemu does not") ? line : refusal_of(message), lines[i][1]);
    }
}

static void plain_c_and_the_linker_refuse_too(void **state)
{
    (void)state;
    assert_contains(compile("k.c", "#include <cuemu/kernel.h>\n"
                                   "__global__ void k(void) { __pm0(); }\n")
                        .err,
                    "k.c:2:27: '__pm0': cuemu does not support performance counters");
    assert_contains(compile("m.c", "int cudaUnheardOf(void);\n"
                                   "int main(void) { return cudaUnheardOf(); }\n")
                        .err,
                    "m.c:2: 'cudaUnheardOf' is not supported");
}

static void a_programs_own_mistakes_are_not_refusals(void **state)
{
    (void)state;
    static const char *const messages[] = {
        "a.cu:1:5: error: 'surface' was not declared in this scope\n 1 | x = surface;\n",
        "a.cu:1:5: error: 'mallok' was not declared in this scope; did you mean 'cudaMalloc'?\n",
        "a.cu:1:5: error: too few arguments to function 'cudaError_t cudaFree(void*)'\n",
        "a.cu:1: undefined reference to `cudaHelper(int)'\n",
        "a.cu:1:5: error: 'unclosed was not declared\033[",
    };
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        assert_string_equal(refusal_of(messages[i]), "none");
    assert_string_equal(refusal_of("\033[01m\033[Ka.cu:3:1:\033[m\033[K \033[01;31merror: \033[m"
                                   "‘\033[01m__pm0\033[m’ was not declared in this scope\n"),
                        "a.cu:3:1: '__pm0': cuemu does not support performance counters");
}

static void the_headers_leave_common_names_to_the_program(void **state)
{
    (void)state;
    const char *source = scratch_file(
        "names.cu", "#include <cuda_fp16.h>\n"
                    "__global__ void k(int *p) { for (int step : {ADD, MAX}) *p += step; }\n");
    assert_status(CUEMU("cc", "-DADD=1", "-DSUB=2", "-DMUL=3", "-DDIV=4", "-DMIN=0", "-DMAX=9",
                        "-DEQ=1", "-DONE=1", "-c", source, "-o", scratch_path("names.o")),
                  0);
}

static void a_crash_under_a_small_stack_is_explained(void **state)
{
    (void)state;
    enum { DEPTH = 20000 };
    const char *code = formatted("int x = %0*d1%0*d;\n", DEPTH, 0, DEPTH, 0);
    char *nested = alloc_string(code);
    memset(strchr(nested, '0'), '(', DEPTH);
    memset(strchr(nested, '0'), ')', DEPTH);
    struct outcome built = RUN("prlimit", "--stack=1048576", build_path("bin/cuemu"), "cc", "-c",
                               scratch_file("deep.c", nested), "-o", scratch_path("deep.o"));
    free(nested);
    assert_status(built, 2);
    assert_contains(built.err, "under a stack limit of 1024 KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_complaint_of_the_compiler_is_understood),
        cmocka_unit_test(plain_c_and_the_linker_refuse_too),
        cmocka_unit_test(a_programs_own_mistakes_are_not_refusals),
        cmocka_unit_test(the_headers_leave_common_names_to_the_program),
        cmocka_unit_test(a_crash_under_a_small_stack_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
