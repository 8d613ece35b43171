/* What needs the real nvcc or a real GPU, and is skipped without. */
#include "support/support.h"

#include "cc/gpu_code.h"
#include "cc/nvcc.h"
#include "cc/nvcc_flags.h"
#include "gpu/driver.h"

#include <stdlib.h>

static void build(const char *const *sources, size_t count, const char *const *flags,
                  size_t flag_count, struct gpu_code *code)
{
    struct nvcc_flags parsed;
    const struct nvcc_build request = {.sources = sources,
                                       .source_count = count,
                                       .flags = &parsed,
                                       .include_directory = "include"};
    struct error error;
    if (!nvcc_flags_parse(&parsed, flags, flag_count, &error) ||
        !nvcc_compile(&request, NULL, code, &error))
        fail_msg("%s", error.message);
    nvcc_flags_free(&parsed);
}

static void symbols_are_found_across_files_with_odd_names(void **state)
{
    (void)state;
    if (!have_program("nvcc"))
        skip();
    const char *sources[] = {
        scratch_file("it's \"$HOME\" é.c",
                     "#include <cuemu/kernel.h>\n"
                     "__device__ int twice(int);\n"
                     "static __constant__ int table[4];\n"
                     "_Static_assert(sizeof WORD == 6, \"as given\");\n"
                     "__global__ void plain(int *p) { *p = twice(table[*p]); }\n"),
        scratch_file("b.cu", "__device__ int twice(int x) { return 2 * x; }\n"
                             "namespace a { __device__ int both; }\n"
                             "namespace b { __device__ int both; }\n"
                             "namespace { __global__ void hidden(int *p) { *p = a::both; } }\n"
                             "static __global__ void over(int *p) { *p = b::both; }\n"
                             "static __global__ void over(float *p) { *p = 0; }\n"),
    };
    const char *flags[] = {"-D", "WORD=\"$a, b\""};
    struct gpu_code code = {0};
    size_t matches;
    build(sources, 2, flags, 2, &code);
    assert_string_equal(gpu_code_kernel(&code, "plain"), "_Z5plainPi");
    assert_contains(gpu_code_kernel(&code, "_ZN12_GLOBAL__N_16hiddenEPi"), "6hiddenEPi");
    assert_contains(gpu_code_kernel(&code, "_ZL4overPf"), "_Z4overPf");
    assert_null(gpu_code_kernel(&code, "_ZL4overPd"));
    assert_contains(gpu_code_variable(&code, "table", &matches), "table");
    assert_string_equal(gpu_code_variable(&code, "b::both", &matches), "_ZN1b4bothE");
    assert_null(gpu_code_variable(&code, "both", &matches));
    assert_int_equal(matches, 2);
    gpu_code_free(&code);
}

static void every_example_matches_the_gpu(void **state)
{
    (void)state;
    struct driver driver;
    if (!have_program("nvcc") || !driver_open(&driver, NULL))
        skip();
    assert_status(RUN("tests/gpu/compare-examples", build_path("bin/cuemu")), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_are_found_across_files_with_odd_names),
        cmocka_unit_test(every_example_matches_the_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
