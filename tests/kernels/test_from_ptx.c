/* Each example gives the same output from nvcc's PTX, optimised and with -G, as from its source. */
#include "support/support.h"

#include "base/alloc.h"
#include "base/words.h"

#include <cuemu/cuda/cuda.h>
#include <cuemu/cuemu.h>

#include <stdlib.h>
#include <string.h>

static const char *make_ptx(const char *source, const char *mode, const char *arch)
{
    const char *ptx = scratch_path("example.ptx");
    assert_status(
        RUN("nvcc", "-x", "cu", "-ptx", arch, mode, "-DFIXED", "-Iinclude", source, "-o", ptx), 0);
    return ptx;
}

static const char *output_of(struct words *command, const char *flags)
{
    assert_true(words_split(command, flags, NULL));
    struct outcome run = run_program(NULL, (const char *const *)command->items);
    words_free(command);
    assert_status(run, 0);
    assert_contains(run.err, "no findings");
    return run.out;
}

static void compare_routes(const char *file, const char *result, const char *flags,
                           const char *mode)
{
    const char *source = formatted("kernels/%s", file), *saved = scratch_path("result.npy");
    const bool saves = strcmp(result, "printf") != 0 && strcmp(result, "-") != 0;
    struct words command = {0};
    WORDS_ADD(&command, build_path("bin/cuemu"), "run", source, "-DFIXED", mode);
    const char *wanted =
        output_of(&command, saves ? formatted("%s --save %s=%s", flags, result, saved) : flags);
    WORDS_ADD(&command, build_path("bin/cuemu"), "run", make_ptx(source, mode, "-arch=sm_90"),
              "--prototype", source);
    assert_string_equal(
        output_of(&command,
                  saves ? formatted("%s --expect %s=@%s --rtol 0 --atol 0", flags, result, saved)
                        : flags),
        wanted);
}

/* The two whole programs have only their kernels in PTX. */
static void kernels_agree(void **state)
{
    if (!have_program("nvcc"))
        skip();
    char *table = alloc_string(file_contents("tests/gpu/examples.txt")), *rest = table;
    for (char *line, *flags; (line = strsep(&rest, "\n"));) {
        if (line[0] == '#' || line[0] == '\0')
            continue;
        const char *file = strtok_r(line, " ", &flags), *result = strtok_r(NULL, " ", &flags);
        if (!strstr(file_contents(formatted("kernels/%s", file)), "int main("))
            compare_routes(file, result, flags, *state);
    }
    free(table);
    compare_routes("reverse.cu", "values",
                   "--kernel reverse --grid 1 --block 64 --arg values=iota:64", *state);
}

enum { M = 128, N = 32, K = 320 };

static CUtensorMap upload_matrix(struct cuemu *gpu, unsigned rows, unsigned tile_rows)
{
    static uint16_t halves[M * K];
    for (unsigned i = 0; i < rows * K; i++)
        halves[i] = (uint16_t)(0x3000 + (i * i + rows) % 0xc00 + (i % 3 ? 0 : 0x8000));
    const cuuint64_t sizes[] = {K, rows}, pitch = K * sizeof *halves;
    const cuuint32_t tile[] = {64, tile_rows}, strides[] = {1, 1};
    CUtensorMap map;
    assert_int_equal(
        cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2,
                               cuemu_upload(gpu, halves, rows * pitch), sizes, &pitch, tile,
                               strides, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
        0);
    return map;
}

static void run_hopper_product(const char *input, const char *name, float product[M * N])
{
    const char *library = scratch_path(name);
    assert_status(CUEMU("cc", "-arch=sm_90a", input, "-o", library), 0);
    struct cuemu *gpu = cuemu_open();
    assert_true(cuemu_load(gpu, library));
    const CUtensorMap a = upload_matrix(gpu, M, 64), b = upload_matrix(gpu, N, 16);
    float *c = cuemu_alloc(gpu, sizeof(float[M * N]));
    const struct cuemu_launch launch = {
        .grid = {2, 2}, .block = {160}, .args = {CUEMU_ARGS(c), CUEMU_STRUCT(a), CUEMU_STRUCT(b)}};
    if (cuemu_run(gpu, &launch) != CUEMU_CLEAN)
        fail_msg("%s%s", cuemu_error(gpu), cuemu_report(gpu, CUEMU_TEXT));
    assert_true(cuemu_read(gpu, product, c, sizeof(float[M * N])));
    cuemu_close(gpu);
}

static void hopper_products_agree(void **state)
{
    (void)state;
    if (!have_program("nvcc"))
        skip();
    static const char *const source = "kernels/hopper_product.cu", *const modes[] = {"-lineinfo",
                                                                                     "-G"};
    static float wanted[M * N], product[M * N];
    run_hopper_product(source, "source.so", wanted);
    assert_true(wanted[0] != 0);
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        run_hopper_product(make_ptx(source, modes[i], "-arch=compute_90a"), formatted("%zu.so", i),
                           product);
        assert_memory_equal(product, wanted, sizeof wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"optimised_ptx_agrees", kernels_agree, NULL, NULL, "-lineinfo"},
        {"debugging_ptx_agrees", kernels_agree, NULL, NULL, "-G"},
        cmocka_unit_test(hopper_products_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
