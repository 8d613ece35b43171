/* Asynchronous copies, mbarriers and tensor maps, held to a GPU's results. */
#include "support/support.h"

#include "base/alloc.h"

#define PROGRAMS "tests/ptx/programs/"

/* Its first line names the card and the toolkit. */
static const char *recording(const char *name)
{
    return recording_in(formatted(PROGRAMS "%s.recorded", name));
}

static const char *built(const char *name, const char *level)
{
    const char *const program = scratch_path(formatted("%s%s", name, level));
    assert_status(CUEMU("cc", level, "-arch=sm_90a", formatted(PROGRAMS "%s.cu", name), "-lcuda",
                        "-o", program),
                  0);
    return program;
}

static void every_form_and_idiom_matches_under_every_schedule(void **state)
{
    static const char *const options[] = {"--seed 0", "--seed 1", "--seed 3", "--jobs 2",
                                          "--check none"};
    const char *const program = built("async_copies", *state);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const struct outcome run =
            RUN("env", formatted("CUEMU_OPTIONS=--strict %s", options[i]), program);
        assert_status(run, 0);
        assert_same_text(recording("async_copies"), run.out);
    }
}

static void tensor_copies_and_encoding_match(void **state)
{
    (void)state;
    const char *const program = built("tensor_copies", "-O0");
    const struct outcome copies = RUN("env", "CUEMU_OPTIONS=--strict", program);
    assert_status(copies, 0);
    assert_same_text(recording("tensor_copies"), copies.out);
    assert_same_text(recording("tensor_encoding"), RUN(program, "encode").out);
}

static void the_primitives_work_in_plain_c(void **state)
{
    (void)state;
    const char *const source = scratch_file(
        "k.c", "#include <cuemu/kernel.h>\n"
               "#include <cuda_pipeline.h>\n"
               "__global__ void k(const int *in, int *out)\n"
               "{\n"
               "    __shared__ __mbarrier_t barrier;\n"
               "    __shared__ int tile[4];\n"
               "    if (threadIdx.x == 0)\n"
               "        __mbarrier_init(&barrier, 4);\n"
               "    __syncthreads();\n"
               "    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);\n"
               "    __pipeline_arrive_on(&barrier);\n"
               "    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);\n"
               "    while (!__mbarrier_test_wait(&barrier, token)) {}\n"
               "    out[threadIdx.x] = tile[3 - threadIdx.x];\n"
               "}\n");
    const struct outcome run = CUEMU("run", source, "--grid", "1", "--block", "4", "--arg",
                                     "in=iota:4", "--arg", "out=zeros:4", "--print", "out");
    assert_status(run, 0);
    assert_contains(run.out, "{3, 2, 1, 0}");
}

static void a_driver_function_that_is_lacking_is_refused_by_name(void **state)
{
    (void)state;
    const struct outcome run =
        CUEMU("run",
              scratch_file("lookup.cu", "int main()\n"
                                        "{\n"
                                        "    void *function;\n"
                                        "    cudaGetDriverEntryPoint(\"cuMemMap\", &function, 0);\n"
                                        "}\n"));
    assert_status(run, 2);
    assert_contains(run.err, "cudaGetDriverEntryPoint cannot look up cuMemMap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_form_and_idiom_matches_under_every_schedule, "-O0"),
        cmocka_unit_test_prestate(every_form_and_idiom_matches_under_every_schedule, "-O2"),
        cmocka_unit_test(tensor_copies_and_encoding_match),
        cmocka_unit_test(the_primitives_work_in_plain_c),
        cmocka_unit_test(a_driver_function_that_is_lacking_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
