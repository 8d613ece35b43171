/* nvcc's code and its symbols. What needs the real nvcc or a real GPU is skipped without. */
#include "support/support.h"

#include "base/alloc.h"
#include "base/intern.h"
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

static void symbols_match_whatever_marks_internal_linkage(void **state)
{
    (void)state;
    static const char *const kernels[][2] = {
        {"plain", "_Z5plainPi"},
        {"_ZL4overPf", "_Z4overPf"},
        {"_ZL4overPi", "__nv_static_3__ab__Z4overPi"},
        {"_ZN12_GLOBAL__N_16hiddenEPNS_4itemE", "_ZN14_GLOBAL__N__ab6hiddenEPNS_4itemE"},
        {"_Z6repeatILi7EEvPi", "_Z6repeatILi7EEvPi"},
        {"_Z6repeatILi8EEvPi", "_Z6repeatILi8EEvPi"},
    };
    struct gpu_code code = {.facts = json_pack("{s:[], s:[ssss]}", "kernels", "variables",
                                               "_ZN12_INTERNAL_ab5tableE", "_ZZ4overPiE5table",
                                               "_ZN1a4bothE", "_ZN1b4bothE")};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        json_array_append_new(json_object_get(code.facts, "kernels"), json_string(kernels[i][1]));
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        assert_ptr_equal(intern(gpu_code_kernel(&code, kernels[i][0])), intern(kernels[i][1]));
    assert_null(gpu_code_kernel(&code, "_ZL4overPd"));
    size_t matches;
    assert_string_equal(gpu_code_variable(&code, "table", &matches), "_ZN12_INTERNAL_ab5tableE");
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
        cmocka_unit_test(symbols_match_whatever_marks_internal_linkage),
        cmocka_unit_test(every_example_matches_the_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
