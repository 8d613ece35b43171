#include "support/support.h"

#include "base/alloc.h"
#include "base/file.h"
#include "plain_kernels.h"
#include "symbols/library.h"

#include <cuemu/cmocka.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

static const char *build_plain(const char *name, const char *compiler, const char *flag)
{
    if (!have_program(compiler))
        skip();
    assert_status(RUN(compiler, "-g", flag, "-shared", "-fPIC", "-Iinclude",
                      "tests/symbols/plain_kernels.c", "-o", scratch_path(name)),
                  0);
    return scratch_path(name);
}

static const char *refusal(const char *path)
{
    struct error error;
    assert_null(library_open(path, &error));
    return formatted("%s", error.message);
}

static const char *build_source(const char *source, const char *flag)
{
    const char *const path = scratch_path("small.so");
    assert_status(
        RUN("gcc", "-g", flag, "-fPIC", "-Iinclude", scratch_file("small.c", source), "-o", path),
        0);
    return path;
}

static void check_reverse(struct cuemu *gpu, int factor)
{
    int data[128], expected[128];
    for (int i = 0; i < 128; i++) {
        data[i] = i;
        expected[i] = (i / 64 * 64 + 63 - (i % 64 ^ 1)) * factor + (i < 64 ? 10 : 30);
    }
    assert_cuemu(gpu, cuemu_set_symbol(gpu, "offsets", (int[]){10, 30}, 2 * sizeof(int)));
    int *const device = cuemu_upload(gpu, data, sizeof data);
    const struct cuemu_launch launch = {.kernel = "reverse",
                                        .grid = {2},
                                        .block = {64},
                                        .shared_bytes = 256,
                                        .args = {CUEMU_ARGS(device)}};
    assert_cuemu_clean(gpu, &launch);
    assert_cuemu_equal(gpu, device, expected, 128);
}

static void check_arguments(struct cuemu *gpu)
{
    const struct mixed mixed = {1.5F, -7, 2.25};
    const float vector[4] = {3, 0, 0, 4};
    const struct large large = {{[0] = 5, [19] = 6}};
    const union either either = {7.5F};
    const struct lone lone = {8.5F};
    const double expected[] = {-3, 0.5, 1.5, -7, 2.25, 3, 4, 5, 6, 7.5, 8.5, 9.125, 65535};
    double *const out = cuemu_alloc(gpu, sizeof expected);
    const struct cuemu_launch launch = {
        .kernel = "gather",
        .grid = {1},
        .block = {2},
        .args = {CUEMU_ARGS(out, -3, 0.5, CUEMU_STRUCT(mixed), CUEMU_STRUCT(vector),
                            CUEMU_STRUCT(large), CUEMU_STRUCT(either), CUEMU_STRUCT(lone), 9.125,
                            65535)}};
    assert_cuemu_clean(gpu, &launch);
    assert_cuemu_equal(gpu, out, expected, COUNT_OF(expected));
}

static void check_guard_page(struct cuemu *gpu)
{
    int *const data = cuemu_alloc(gpu, 32 * sizeof(int));
    const struct cuemu_launch launch = {
        .kernel = "overrun", .grid = {1}, .block = {33}, .args = {CUEMU_ARGS(data)}};
    assert_cuemu_finding(gpu, &launch, "out-of-bounds");
    const struct cuemu_finding *const finding = cuemu_find(gpu, "out-of-bounds");
    assert_string_equal(finding->place.file, "tests/symbols/plain_kernels.c");
    assert_int_equal(finding->thread[0], 32);
    assert_contains(finding->message, "past the end of");
    assert_contains(cuemu_report(gpu, CUEMU_TEXT), "| data[threadIdx.x] = 1;");
    assert_contains(cuemu_report(gpu, CUEMU_TEXT), "build it with `cuemu cc`");
}

static void check_plain(struct cuemu *gpu, const char *compiler, const char *level)
{
    assert_cuemu(gpu, cuemu_load(gpu, build_plain("plain.so", compiler, level)));
    check_guard_page(gpu);
    check_reverse(gpu, 1);
    check_arguments(gpu);
}

static void plain_gcc_runs(void **state)
{
    check_plain(*state, "gcc", "-O0");
}

static void optimized_gcc_runs(void **state)
{
    check_plain(*state, "gcc", "-O2");
}

static void plain_clang_runs(void **state)
{
    check_plain(*state, "clang", "-O0");
}

static void optimized_clang_runs(void **state)
{
    check_plain(*state, "clang", "-O2");
}

static void a_rebuilt_file_is_not_the_old_one(void **state)
{
    struct cuemu *const old = *state, *const fresh = cuemu_open();
    const char *const path = build_plain("rebuilt.so", "gcc", "-DFACTOR=2");
    assert_cuemu(old, cuemu_load(old, path));
    /* cp overwrites the very file that was loaded. */
    assert_status(RUN("cp", build_plain("other.so", "gcc", "-DFACTOR=3"), path), 0);
    assert_cuemu(fresh, cuemu_load(fresh, path));
    check_reverse(fresh, 3);
    check_reverse(old, 2);
    cuemu_close(fresh);
}

static void broken_files_are_refused(void **state)
{
    (void)state;
    size_t size = 0;
    char *const bytes = file_read(build_plain("whole.so", "gcc", "-O0"), &size, NULL);
    const char *const path = scratch_path("broken.so");
    for (size_t length = SELFMAG; length < size; length += 1 + length / 8) {
        assert_true(file_write(path, bytes, length, NULL));
        assert_contains(refusal(path), "truncated");
    }
    assert_true(file_write(path, bytes, size - 1, NULL));
    assert_contains(refusal(path), "truncated");
    bytes[offsetof(Elf64_Ehdr, e_machine)] = EM_SPARC;
    assert_true(file_write(path, bytes, size, NULL));
    assert_contains(refusal(path), "another processor");
    free(bytes);
    assert_contains(refusal(scratch_file("empty.so", "")), "is empty");
    assert_contains(refusal(scratch_file("text.so", "hello")), "no ELF file");
    assert_contains(refusal(scratch_path("absent.so")), "No such file");
    assert_contains(refusal("tests"), "is a folder");
    assert_contains(refusal(build_plain("bare.so", "gcc", "-g0")), "build it with -g");
    assert_contains(refusal(build_plain("bare.so", "gcc", "-g1")), "build it with -g");
}

#define ABORTS_IF_LOADED "__attribute__((constructor)) static void f(void) { __builtin_abort(); }\n"

static void other_files_are_refused_before_they_run(void **state)
{
    (void)state;
    assert_contains(refusal(build_source(ABORTS_IF_LOADED, "-shared")), "no __global__ function");
    assert_contains(refusal(build_source("int x;", "-c")), "object file");
    assert_contains(
        refusal(build_source(ABORTS_IF_LOADED
                             "static int unit = 999;\n"
                             "__attribute__((section(\"cuemu_units\"))) int *u = &unit;",
                             "-shared")),
        "another version of cuemu (its ABI is 999");
    const char *const program = build_source(
        "__attribute__((section(\"cuemu_kernels\"))) int main(void) { return 0; }", "-pie");
    assert_contains(refusal(program), "is a program");
    struct file_facts facts;
    assert_true(library_inspect(program, &facts, NULL));
    assert_true(facts.is_program && facts.has_main && facts.is_plain && !facts.needs_cuemu);
}

static void kernels_are_found_by_any_fair_name(void **state)
{
    (void)state;
    const char *const source = scratch_file(
        "names.cu",
        "namespace a { __global__ void both() {} __global__ void only() {} }\n"
        "namespace b { __global__ void both() {} }\n"
        "template <int X, int Y> __global__ void scale(const float *__restrict__ in, int2 n) {}\n"
        "template __global__ void scale<8, 32>(const float *, int2);\n"
        "__global__ void over(int) {}\n__global__ void over(float) {}\n"
        "namespace a { __constant__ float2 table[3][2]; }\n");
    assert_status(CUEMU("cc", "-arch=sm_61", source, "-o", scratch_path("names.so")), 0);
    struct error error;
    struct library *const library = library_open(scratch_path("names.so"), &error);
    assert_non_null(library);
    static const char *const found[][2] = {{"only", "a::only"},
                                           {"b::both", "b::both"},
                                           {"scale<8,32>", "scale<8, 32>"},
                                           {"scale", "scale<8, 32>"},
                                           {"_Z4overf", "over"}};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        assert_string_equal(library_find_kernel(library, found[i][0], NULL)->info->name,
                            found[i][1]);
    static const char *const refused[][2] = {{"both", "fits 2 kernels"},
                                             {"over", "over(float)  _Z4overf"},
                                             {"nly", "scale<8, 32>(const float *in, int2 n)"},
                                             {NULL, "has 6 kernels"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_null(library_find_kernel(library, refused[i][0], &error));
        assert_contains(error.message, refused[i][1]);
    }
    assert_int_equal(library_find_variable(library, "table", NULL)->size, 48);
    assert_null(library_find_variable(library, "tabel", &error));
    assert_contains(error.message, "table[3][2]");
    assert_int_equal(library_arch(library, NULL), 61);
    library_close(library);
}

static void a_launch_and_a_suppression_take_any_spelling(void **state)
{
    (void)state;
    const char *const source = scratch_file(
        "put.cu", "template <typename T> __global__ void put(float *out, T n)\n"
                  "{\n"
                  "    out[0] = 3e9f * n;\n"
                  "    out[1] = 0;\n"
                  "}\n"
                  "template __global__ void put<unsigned long>(float *, unsigned long);\n");
    const struct outcome run =
        CUEMU("run", source, "--kernel", "put<unsigned long>", "--grid", "1", "--block", "1",
              "--arg", "out=zeros:1", "--arg", "n=1", "--print", "out", "--suppressions",
              scratch_file("rules", "kernel='put<unsigned long>'"));
    assert_status(run, 0);
    assert_contains(run.err, "1 suppressed");
    assert_contains(run.out, "3000000000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cuemu_unit_test(plain_gcc_runs),
        cuemu_unit_test(optimized_gcc_runs),
        cuemu_unit_test(plain_clang_runs),
        cuemu_unit_test(optimized_clang_runs),
        cuemu_unit_test(a_rebuilt_file_is_not_the_old_one),
        cmocka_unit_test(broken_files_are_refused),
        cmocka_unit_test(other_files_are_refused_before_they_run),
        cmocka_unit_test(kernels_are_found_by_any_fair_name),
        cmocka_unit_test(a_launch_and_a_suppression_take_any_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
