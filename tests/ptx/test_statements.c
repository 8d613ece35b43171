/* Moves, control and warp instructions, in asm statements and in a file, held to a GPU.
 *
 * To record NAME.recorded again, add --device gpu to the command here, and save what it prints
 * under a line that names the card and the toolkit.
 */
#include "support/support.h"

static const char *recorded(const char *name)
{
    return recording_in(formatted("tests/ptx/programs/%s.recorded", name));
}

static void assert_statements_match(const char *target, const char *level)
{
    struct outcome run = CUEMU("run", target, level, "--grid", "1", "--block", "64", "--shmem",
                               "40", "--arg", "0=(int)1,2,3,4", "--strict");
    assert_status(run, 0);
    assert_same_text(recorded("statements"), run.out);
}

static void statements_match_the_recording(void **state)
{
    (void)state;
    assert_statements_match("tests/ptx/programs/statements.cu", "-O0");
    assert_statements_match("tests/ptx/programs/statements.cu", "-O2");
}

static void statements_match_the_recording_from_nvccs_ptx(void **state)
{
    (void)state;
    if (!have_program("nvcc"))
        skip();
    const char *ptx = scratch_path("statements.ptx");
    assert_status(RUN("nvcc", "-arch=sm_90", "-ptx", "tests/ptx/programs/statements.cu", "-o", ptx),
                  0);
    assert_statements_match(ptx, "-O1");
}

static void a_file_written_by_hand_matches_the_recording(void **state)
{
    (void)state;
    for (int level = 0; level < 2; level++) {
        struct outcome run =
            CUEMU("run", "tests/ptx/programs/by_hand.ptx", formatted("-O%d", level), "--grid", "1",
                  "--block", "4", "--arg", "0=-3", "--arg", "1=5", "--strict");
        assert_status(run, 0);
        assert_same_text(recorded("by_hand"), run.out);
    }
}

static void a_block_must_be_the_one_that_the_file_demands(void **state)
{
    (void)state;
    struct outcome run = CUEMU("run", "tests/ptx/programs/by_hand.ptx", "-O1", "--grid", "1",
                               "--block", "2,2", "--arg", "0=-3", "--arg", "1=5");
    assert_status(run, 1);
    assert_contains(
        run.err,
        "error[launch-config]: the block is not the one that the kernel's .reqntid demands");
    assert_contains(run.err, "blocks of 4 x 1 x 1 threads");
    assert_string_equal(run.out, "");
}

static void clusters_must_be_those_that_the_file_demands(void **state)
{
    (void)state;
    const char *ptx = scratch_file(
        "clusters.ptx", ".version 8.0\n.target sm_90\n.address_size 64\n"
                        ".visible .entry k() .explicitcluster .maxclusterrank 2 { ret; }\n");
    assert_status(CUEMU("run", ptx, "--grid", "4", "--block", "64", "--cluster", "2"), 0);
    struct outcome run = CUEMU("run", ptx, "--grid", "4", "--block", "64");
    assert_status(run, 1);
    assert_contains(run.err, "the kernel must be launched in clusters, and no size is given");
    run = CUEMU("run", ptx, "--grid", "4", "--block", "64", "--cluster", "4");
    assert_status(run, 1);
    assert_contains(run.err, "a cluster has 4 blocks, and the kernel's __launch_bounds__ allows 2");
}

static void a_statement_is_refused_only_where_a_kernel_reaches_it(void **state)
{
    (void)state;
    const char *source = scratch_file(
        "reach.cu", "__device__ void later(int x) { asm(\"tcgen05.dealloc {%0};\" :: \"r\"(x)); }\n"
                    "__device__ void odd(int x) { asm(\"mov.u32 %0, %%no_such;\" : \"=r\"(x)); }\n"
                    "int host() { int x; asm(\"movl $1, %0\" : \"=r\"(x)); return x; }\n"
                    "__global__ void k() { CALL; }\n");
    assert_status(CUEMU("run", source, "--grid", "1", "--block", "1", "-DCALL="), 0);
    struct outcome run =
        CUEMU("run", source, "--grid", "1", "--block", "1", "-DCALL=later(1);odd(1)");
    assert_status(run, 2);
    assert_contains(run.err, "reach.cu:1:32: error: inline PTX: cuemu does not support the "
                             "instruction 'tcgen05.dealloc'");
    assert_contains(run.err,
                    "reach.cu:2:30: error: inline PTX: in 'mov.u32': '%no_such' is not declared");
}

static void one_that_another_files_kernel_reaches_is_reported_when_it_runs(void **state)
{
    (void)state;
    const char *library = scratch_path("two.so");
    assert_status(
        CUEMU("cc",
              scratch_file("callee.cu",
                           "__device__ float far(float *p) { float x;\n"
                           "asm(\"tcgen05.ld %0, %1;\" : \"=f\"(x) : \"l\"(p)); return x + 1; }\n"),
              scratch_file("caller.cu",
                           "__device__ float far(float *);\n__global__ void k() { far(0); }\n"),
              "-o", library),
        0);
    struct outcome run = CUEMU("run", library, "--grid", "1", "--block", "1");
    assert_status(run, 1);
    assert_contains(run.err, "inline PTX: cuemu does not support the instruction 'tcgen05.ld'");
    assert_contains(run.err, "callee.cu:2");
}

static void plain_c_keeps_the_hosts_assembly_and_names_an_unset_register(void **state)
{
    (void)state;
    const char *source = scratch_file(
        "plain.c", "#include <cuemu/kernel.h>\n"
                   "int host(void) { __asm__ volatile(\"nop; nop\" ::: \"memory\"); return 1; }\n"
                   "__global__ void k(float *out, int is_set) {\n"
                   "    __asm__(\"{ .reg .b32 scale; .reg .pred p; setp.ne.s32 p, %1, 0;\"\n"
                   "            \"@p mov.b32 scale, 0f40000000; mul.f32 %0, scale, 3.0; }\" : "
                   "\"=f\"(*out) : \"r\"(is_set));\n"
                   "}\n");
    struct outcome run = CUEMU("run", source, "--grid", "1", "--block", "1", "--arg", "out=empty:1",
                               "--arg", "is_set=1", "--expect", "out=6", "--strict");
    assert_status(run, 0);
    run = CUEMU("run", source, "--grid", "1", "--block", "1", "--arg", "out=empty:1", "--arg",
                "is_set=0");
    assert_contains(run.err,
                    "warning[uninitialized]: use of local variable 'scale', which was never set");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements_match_the_recording),
        cmocka_unit_test(statements_match_the_recording_from_nvccs_ptx),
        cmocka_unit_test(a_file_written_by_hand_matches_the_recording),
        cmocka_unit_test(a_block_must_be_the_one_that_the_file_demands),
        cmocka_unit_test(clusters_must_be_those_that_the_file_demands),
        cmocka_unit_test(a_statement_is_refused_only_where_a_kernel_reaches_it),
        cmocka_unit_test(one_that_another_files_kernel_reaches_is_reported_when_it_runs),
        cmocka_unit_test(plain_c_keeps_the_hosts_assembly_and_names_an_unset_register),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
