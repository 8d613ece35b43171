/* A .ptx file as the target of the commands and of the C API. */
#include "cli/launch.h"

#include "base/file.h"
#include "base/words.h"

#include <cuemu/cmocka.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define PTX "tests/cli/kernels.ptx"
#define SOURCE "tests/cli/kernels_ptx.cu"

/* The flags are split as a shell would split them. */
static struct outcome command_on(const char *command, const char *target, const char *flags)
{
    struct words words = {0};
    WORDS_ADD(&words, build_path("bin/cuemu"), command, target);
    assert_true(words_split(&words, flags, NULL));
    const struct outcome outcome = run_program(NULL, (const char *const *)words.items);
    words_free(&words);
    return outcome;
}

static struct outcome scale_in(const char *target, const char *flags)
{
    return command_on("run", target, formatted("--kernel scale --grid 1 --block 5 %s", flags));
}

static struct outcome echo(const char *flags)
{
    return command_on("run", PTX,
                      formatted("--kernel echo --grid 1 --block 1 --arg '0=(int)zeros:4' --print 0 "
                                "--arg 1=0 --arg 2=0 --arg 3=0 %s",
                                flags));
}

#define DOUBLING "--arg '0=(float)iota:4' --arg 1=4 --arg 2=2 --print 0"
#define DOUBLED "0 = {0, 2, 4, 6}\n"

static const char *changed(const char *name, const char *old, const char *replacement)
{
    return scratch_file(name, replaced(file_contents(PTX), old, replacement));
}

static void parameters_go_by_position(void **state)
{
    (void)state;
    const char *const saved = scratch_path("x.npy");
    const struct outcome outcome = scale_in(PTX, formatted(DOUBLING " --save '0=%s'", saved));
    assert_prints(outcome, DOUBLED);
    assert_contains(outcome.err, "capability 8.0");
    assert_prints(scale_in(PTX, formatted("--arg '0=@%s' --arg 1=3 --arg 2=0.5 --print '0[1:]' "
                                          "--const 'weights=(float)0,10' --expect 0=10,11,12,6",
                                          saved)),
                  "0[1:] = {11, 12, 6}\n");
}

static void a_value_says_what_ptx_does_not(void **state)
{
    (void)state;
    assert_prints(echo("--arg 1=-1 --arg 2=-2 --arg 3=-3"), "0 = {-1, -2, -3, -1}\n");
    assert_prints(echo("--arg bits=1.0 --arg 'narrow=(float)2' --arg 3=0x500000004"),
                  "0 = {1065353216, 1073741824, 4, 5}\n");
    assert_contains(echo("--arg 2=777 --arg '3=&0+1' --print 'wide[0]'").out, "wide[0] = 777\n");
    assert_prints(echo("--arg 1=4294967295 --arg 2=1e3 --arg 3=null"), "0 = {-1, 1000, 0, 0}\n");
}

static void unclear_values_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--arg 0=iota:4",
         "put the type first, as in '(float)iota:4'; or give the kernel's source"},
        {"--arg 0=1,2,3", "PTX does not say what the pointer points to"},
        {"--arg 0=four", "it is no number, and no buffer"},
        {"--arg 2=1.5", "the parameter is .u32, an integer; to pass a float's bits"},
        {"--arg '2=(double)1'", "of a type that has 4 bytes, and not 'double'"},
        {"--arg 2=4294967296", "does not fit"},
        {"--arg 2=zeros:4", "is no pointer"},
        {"--arg 4=1", "echo has no parameter 4: positions count from 0"},
        {"--const weights=1,2", "PTX declares it as bytes; put the type first"},
        {"--arg n=1", "--prototype FILE reads their names"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(echo(cases[i][0]), cases[i][1]);
    assert_refused(echo(formatted("--arg '0=@%s'", scratch_file("x.csv", "1,2,3,4\n"))),
                   "and nor does this kind of file");
    assert_refused(command_on("run", PTX, "--kernel measure --grid 1 --block 1 --arg 0=1,2"),
                   "PTX declares it as bytes");
    assert_refused(scale_in(PTX, ""), "--arg '0=(float)zeros:5' --arg 1=5 --arg 2=1");
    assert_refused(command_on("run", PTX, ""), "is PTX, with no main to run");
}

static void findings_cite_the_ptx_and_the_prototypes_names(void **state)
{
    (void)state;
    const struct outcome plain = scale_in(PTX, "--arg '0=(float)iota:4' --arg 1=5 --arg 2=2");
    const struct outcome typed =
        scale_in(PTX, "--prototype " SOURCE " --arg x=iota:5 --arg 1=5 --arg factor=2");
    assert_status(plain, 1);
    assert_status(typed, 1);
    assert_golden(formatted("%s\n%s", plain.err, typed.err), "tests/cli/kernels_ptx.report");
}

static void a_prototype_may_be_a_declaration(void **state)
{
    (void)state;
    assert_prints(command_on("run", PTX,
                             "--prototype " SOURCE " --kernel measure --grid 1 --block 1 --arg "
                             "'whole={count=7,data=zeros:2}' --print whole.data"),
                  "whole.data = {7, 0}\n");
    const char *const with_library = scratch_file(
        "library.cu", "#include <curand_kernel.h>\n"
                      "typedef int count;\nstruct span { count length; int *data; };\n"
                      "struct generator { curandState state; };\n"
                      "const int TAPS = 2;\n__constant__ float weights[TAPS] = {1, 2};\n"
                      "__global__ void seed(generator *all) {}\n"
                      "__global__ void measure(span s) { curandState state; }\n");
    assert_prints(command_on("run", PTX,
                             formatted("--prototype '%s' --kernel measure --grid 1 --block 1 --arg "
                                       "'s={length=7,data=zeros:1}' --const weights=0.5 --print "
                                       "s.data --print weights",
                                       with_library)),
                  "s.data = {7}\nweights = {0.5, 0}\n");
}

static void a_prototype_must_fit(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"void echo(int *, int, int);", "it has 3 parameters, and the PTX has 4"},
        {"void echo(int *, int, int, int w);", "parameter 3, int w, has 4 bytes, and 8 in the PTX"},
        {"void echo(int *, float, float n, long);", "parameter 2, float n, is .u32 in the PTX"},
        {"void other(int n);", "no __global__ function named 'echo'; it has:\n  other(int n)"},
        {"void echo(unknown *);", "was not declared in this scope"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *const file =
            scratch_file("echo.cuh", formatted("__global__ %s\n", cases[i][0]));
        assert_refused(echo(formatted("--prototype '%s'", file)), cases[i][1]);
    }
    const char *const stale = scratch_file(
        "stale.cu", "template <class T> __global__ void scale(double *x, int n, T factor);\n");
    assert_refused(scale_in(PTX, formatted("--prototype '%s'", stale)),
                   "the PTX was made from void scale<float>(float*, int, float)");
    assert_refused(scale_in(SOURCE, "--prototype " SOURCE), "--prototype is for a .ptx file");
}

static void only_the_chosen_kernel_is_built(void **state)
{
    (void)state;
    const char *const file = changed("odd.ptx", "atom.global.exch.b32", "molecule.b32");
    assert_prints(scale_in(file, DOUBLING), DOUBLED);
    assert_refused(command_on("run", file, "--kernel last_wins --grid 1 --block 1 --arg 0=null"),
                   "molecule");
    assert_refused(command_on("run", file, "--grid 1 --block 1"),
                   "has 4 kernels; choose one with --kernel NAME:\n  scale<float>  _Z5scaleIf");
    assert_refused(command_on("info", file, "--kernel scale<int>"), "no kernel named 'scale<int>'");
    assert_contains(command_on("info", file, "--kernel _Z5scaleIfEvPT_iS0_").out,
                    "kernel scale<float>(.u64 arg0, .u32 arg1, .f32 arg2)");
}

static void the_target_chooses_the_rules(void **state)
{
    (void)state;
    assert_contains(scale_in(PTX, DOUBLING " --cc 9.0").err, "capability 9.0");
    assert_refused(scale_in(PTX, DOUBLING " --cc 7.5"), "is for sm_80, so a GPU of capability 7.5");
    /* Fused, the product keeps the bit that rounding it would lose. */
    const char *const flags = "--arg '0=(float)1.00024414,0' --arg 1=1 --arg 2=1.00024414 --const "
                              "'weights=(float)0,-1' --print '0[0]'";
    assert_prints(scale_in(PTX, flags), "0[0] = 0.00048834085\n");
    assert_prints(scale_in(changed("debug.ptx", "sm_80", "sm_80, debug"), flags),
                  "0[0] = 0.00048828125\n");
}

static const char *bytes_file(const char *name, const void *bytes, size_t size)
{
    assert_true(file_write(scratch_path(name), bytes, size, NULL));
    return scratch_path(name);
}

static void ptx_is_taken_only_as_text(void **state)
{
    (void)state;
    const char *const saved =
        formatted("\xef\xbb\xbf%s", replaced(file_contents(PTX), "\n", "\r\n"));
    assert_prints(scale_in(bytes_file("SAVED.PTX", saved, strlen(saved) + 1), DOUBLING), DOUBLED);
    const Elf64_Ehdr cubin = {.e_ident = ELFMAG, .e_machine = EM_CUDA};
    assert_refused(scale_in(bytes_file("a.ptx", &cubin, sizeof cubin), ""), "a.ptx is a cubin");
    assert_refused(scale_in(bytes_file("b", "\x50\xed\x55\xba", 4), ""), "b is a fat binary");
    assert_refused(CUEMU("cc", "kernel.cubin"), "kernel.cubin is a cubin");
    assert_refused(scale_in(bytes_file("c.ptx", "\xff\xfe.\0", 4), ""), "c.ptx is UTF-16 text");
    assert_refused(scale_in(bytes_file("d.ptx", "\n\0x", 3), ""), "d.ptx:2: a zero byte");
    assert_refused(scale_in(changed("e.ptx", "done:", "done ::"), DOUBLING), "e.ptx:37: ");
}

static void a_source_that_has_moved_is_found(void **state)
{
    (void)state;
    const char *const located = replaced(
        replaced(file_contents(PTX), "    ld.global.f32", "    .loc 1 2 5\n    ld.global.f32"),
        ".address_size 64", ".address_size 64\n.file 1 \"/where/it/was/moved.cu\"");
    const char *const file = scratch_file("moved.ptx", located);
    const char *const flags = "--arg '0=(float)iota:3' --arg 1=4 --arg 2=2";
    assert_contains(scale_in(file, flags).err, "/where/it/was/moved.cu:2, kernel scale<float>");
    scratch_file("moved.cu", "\nfloat value = x[i];\n");
    assert_contains(scale_in(file, flags).err, "    2 | float value = x[i];\n");
}

static void the_debugger_knows_registers_and_the_prototype(void **state)
{
    (void)state;
    const struct outcome outcome = command_on(
        "debug", PTX,
        "--prototype " SOURCE " --kernel scale --grid 1 --block 4 --arg x=iota:4 --arg n=4 --arg "
        "factor=3 --batch -ex 'break scale' -ex run -ex delete -ex 'break 36 if %r2 == 3' -ex "
        "continue -ex 'print %f5' -ex 'print %r2 % 2' -ex 'print tile[3]' -ex 'print x[2]' -ex "
        "'info args' -ex 'reverse-step' -ex 'print %f5'");
    assert_status(outcome, 0);
    assert_golden(outcome.out, "tests/cli/kernels_ptx.dialogue");
}

static void the_debugger_follows_a_typed_buffer(void **state)
{
    (void)state;
    const struct outcome outcome = command_on(
        "debug", PTX,
        "--kernel scale --grid 1 --block 4 --arg '0=(float)iota:4' --arg 1=4 --arg 2=1.5 "
        "--batch -ex 'watch arg0[3]' -ex run");
    assert_contains(outcome.out, "Old value = 3\nNew value = 4.5\n");
}

static void schedules_are_replayed(void **state)
{
    (void)state;
    const struct outcome outcome = command_on(
        "run", PTX, "--kernel last_wins --grid 1 --block 8 --arg '0=(int)zeros:1' --schedules 2");
    assert_status(outcome, 1);
    assert_contains(outcome.err, PTX " --kernel last_wins --grid 1 --block 8 --arg "
                                     "'0=(int)zeros:1' --seed 1");
}

static void cc_makes_a_library_of_it(void **state)
{
    (void)state;
    const char *const object = scratch_path("ptx.o"), *const library = scratch_path("ptx.so");
    assert_refused(CUEMU("cc", PTX), "PTX has no main");
    assert_status(CUEMU("cc", "-c", PTX, "-o", object), 0);
    assert_status(CUEMU("cc", object, "-o", library), 0);
    assert_prints(scale_in(library, DOUBLING), DOUBLED);
}

static void the_compiler_runs_under_limits(void **state)
{
    (void)state;
    const char *const file = changed("huge.ptx", ".address_size 64",
                                     ".address_size 64\n.global .b8 huge[9000000] = {1};");
    const struct outcome outcome = RUN("prlimit", "--fsize=4000000", build_path("bin/cuemu"), "cc",
                                       "-v", "-c", file, "-o", scratch_path("huge.o"));
    assert_refused(outcome, "than a PTX file gets");
    assert_contains(outcome.err, "prlimit,--core=0:,--cpu=120:,--as=4294967296:,--fsize=4000000:");
}

static void the_c_api_loads_it(void **state)
{
    struct cuemu *const gpu = *state;
    assert_false(cuemu_load(gpu, scratch_file("bad.ptx", "\n.entry (")));
    assert_contains(cuemu_error(gpu), "bad.ptx:2: ");
    assert_cuemu(gpu, cuemu_load(gpu, PTX));
    int *const out = cuemu_upload(gpu, (int[4]){0}, 4 * sizeof(int));
    struct cuemu_launch launch = {
        .kernel = "echo", .grid = {1}, .block = {1}, .args = {CUEMU_ARGS(out, 1.0F, -2, -3)}};
    assert_cuemu_clean(gpu, &launch);
    const int expected[] = {1065353216, -2, -3, -1};
    assert_cuemu_equal(gpu, out, expected, 4);
    const char *const flags = strstr(cuemu_debug_command(gpu), "--kernel");
    assert_contains(command_on("run", PTX, formatted("--print 0 %s", flags)).out,
                    "0 = {0, 0, 128, 63, 254, 255,");
    launch.args[2] = CUEMU_ARG(out);
    assert_int_equal(cuemu_run(gpu, &launch), CUEMU_FAILED);
    assert_contains(cuemu_error(gpu), "argument 3 of echo(.u64 out, .b32 bits, .u32 narrow, .u64 "
                                      "wide) takes an integer");
}

static void the_c_api_launches_clusters(void **state)
{
    struct cuemu *const gpu = *state;
    const char *const text =
        replaced(file_contents(PTX), "index, %tid.x", "index, %cluster_nctarank");
    assert_cuemu(gpu,
                 cuemu_load(gpu, scratch_file("hopper.ptx", replaced(text, "sm_80", "sm_90"))));
    int *const size = cuemu_upload(gpu, &(int){0}, sizeof(int));
    const struct cuemu_launch launch = {.kernel = "last_wins",
                                        .grid = {4, 3},
                                        .block = {1},
                                        .args = {CUEMU_ARGS(size)},
                                        .cluster = {2, 3}};
    assert_cuemu_clean(gpu, &launch);
    assert_cuemu_equal(gpu, size, (int[]){6}, 1);
    assert_contains(cuemu_debug_command(gpu), " --cluster 2,3 ");
}

/* The C API is linked into this suite, so it finds the compiler on PATH. */
static int set_environment(void **state)
{
    (void)state;
    setenv("TMPDIR", scratch_path("."), 1);
    return setenv("PATH", formatted("%s:%s", build_path("bin"), getenv("PATH")), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_go_by_position),
        cmocka_unit_test(a_value_says_what_ptx_does_not),
        cmocka_unit_test(unclear_values_are_refused),
        cmocka_unit_test(findings_cite_the_ptx_and_the_prototypes_names),
        cmocka_unit_test(a_prototype_may_be_a_declaration),
        cmocka_unit_test(a_prototype_must_fit),
        cmocka_unit_test(only_the_chosen_kernel_is_built),
        cmocka_unit_test(the_target_chooses_the_rules),
        cmocka_unit_test(ptx_is_taken_only_as_text),
        cmocka_unit_test(a_source_that_has_moved_is_found),
        cmocka_unit_test(the_debugger_knows_registers_and_the_prototype),
        cmocka_unit_test(the_debugger_follows_a_typed_buffer),
        cmocka_unit_test(schedules_are_replayed),
        cmocka_unit_test(cc_makes_a_library_of_it),
        cmocka_unit_test(the_compiler_runs_under_limits),
        cuemu_unit_test(the_c_api_loads_it),
        cuemu_unit_test(the_c_api_launches_clusters),
    };
    return cmocka_run_group_tests(tests, set_environment, NULL);
}
