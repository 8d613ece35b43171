/* Every form of VALUE, from the command line to the kernel and back. */
#include "base/words.h"
#include "cli/launch.h"

#include <string.h>

#define ONE(kernel, ...) LAUNCH(kernel, "1", "1", __VA_ARGS__)
#define VIEW "v={n=3,data=7,8,9,ends={1,2},taps=4,5,6,mode=MODE_SCALE,small=7,real=0.5}"

static void numbers_take_the_parameters_types(void **state)
{
    (void)state;
    assert_prints(ONE("scalars", "--arg", "c='A'", "--arg", "u=0xffffffff", "--arg", "l=-1.5e3",
                      "--arg=f=0.25f", "--arg", "b=true", "--print", "out", "--print", "c"),
                  "out = {65, 4294967295, -1500, 0.25, 1}\nc = 65\n");
    assert_refused(ONE("scalars", "--arg", "c=128"), "128 does not fit signed char");
    assert_refused(ONE("scalars", "--arg", "u=-1"), "which holds 0 to 4294967295");
    assert_refused(ONE("scalars", "--arg", "l=1.5"), "whole numbers only");
    assert_refused(ONE("scalars", "--arg", "f=1e39"), "does not fit float");
    assert_refused(ONE("scalars", "--arg", "f=12abc"), "'12abc' is not a number");
    assert_refused(ONE("scalars", "--arg", "f=zeros:4"), "float f is no pointer");
}

static struct outcome show_input(const char *value)
{
    return ONE("add", "--arg", "n=0", "--arg", formatted("in=%s", value), "--print", "in");
}

static void buffers_of_every_kind(void **state)
{
    (void)state;
    assert_prints(show_input("1,2.5, 3"), "in = {1, 2.5, 3}\n");
    assert_prints(show_input("[[1,2],[3,4]]"), "in = {1, 2, 3, 4}\n");
    assert_prints(show_input("zeros:2"), "in = {0, 0}\n");
    assert_prints(show_input("zeros:0"), "in = {}\n");
    assert_prints(show_input("empty:2"), "in = {?, ?}\n");
    assert_prints(show_input("fill:3:-1.5"), "in = {-1.5, -1.5, -1.5}\n");
    assert_prints(show_input(formatted("@%s", scratch_file("a {1,.csv", "x\n4\n5\n"))),
                  "in = {4, 5}\n");
    assert_string_equal(show_input("random:4").out, show_input("random:4:0:0:1").out);
    assert_string_not_equal(show_input("random:4").out, show_input("random:4:1").out);
    assert_refused(show_input("zero:4"), "did you mean 'zeros'?");
    assert_refused(show_input("fill:4"), "write it as fill:N:VALUE");
    assert_refused(show_input("iota:-4"), "counts elements");
    assert_refused(show_input("random:4:0:2:1"), "LOW must be less than HIGH");
    assert_refused(show_input("zeros:1e12"), "more than the 32 GiB");
    assert_refused(show_input("1,,2"), "element 1: a number is missing");
    assert_refused(show_input("in.npy"), "write @in.npy");
    assert_refused(show_input("@missing.npy"), "cannot read missing.npy");
}

static void pointers_into_other_arguments(void **state)
{
    (void)state;
    assert_prints(LAUNCH("add", "1", "2", "--arg", "out=&in+2", "--arg", "n=2", "--print", "in",
                         "--print", "out", "--print", "in[1:3]", "--print", "in[3]"),
                  "in = {0, 1, 1, 2}\nout = {1, 2}\nin[1:3] = {1, 1}\nin[3] = 2\n");
    assert_contains(ONE("add", "--arg", "out=&in+2B").err, "error[misaligned]");
    assert_contains(ONE("add", "--arg", "out=null").err, "error[null-pointer]");
    assert_refused(ONE("add", "--arg", "out=&inn"), "did you mean 'in'?");
    assert_refused(ONE("add", "--arg", "out=&in", "--arg", "in=&out"), "points to itself");
    assert_refused(ONE("add", "--arg", "out=&n"), "n has no buffer");
    assert_refused(ONE("add", "--print", "in[4]"), "in has only 4 elements");
}

static void structs_by_name_and_by_position(void **state)
{
    (void)state;
    assert_prints(
        ONE("unpack", "--arg", "out=empty:6", "--arg", VIEW, "--print", "out", "--print", "v.data"),
        "out = {9, 2, 6, 5, 7, 0.5}\nv.data = {7, 8, 9}\n");
    assert_prints(ONE("unpack", "--arg", "out=empty:6", "--arg",
                      "v={2, iota:2, {1,2}, fill:3:4, 0, 1, 0}", "--print", "out"),
                  "out = {1, 2, 4, 0, 1, 0}\n");
    assert_refused(ONE("unpack", "--arg", "out=0", "--arg", "v={n=1}"),
                   "the member 'const float *data' of struct view has no value");
    assert_refused(ONE("unpack", "--arg", "out=0", "--arg", "v={dta=1}"), "did you mean 'data'?");
    assert_refused(ONE("unpack", "--arg", "out=0", "--arg", "v={n=1"), "a '}' is missing");
    assert_refused(ONE("unpack", "--arg", "out=0", "--arg", "v=n=1", "v=data=2"),
                   "the shell has expanded");
}

static void buffers_of_vectors_structs_and_pointers(void **state)
{
    (void)state;
    assert_prints(ONE("keep", "--arg", "vectors=iota:2", "--arg", "items={1,0.5},{weight=2,tag=3}",
                      "--arg", "raw=(short)1,2", "--print", "vectors", "--print", "items",
                      "--print", "raw"),
                  "vectors = {{x=0, y=1, z=2, w=3}, {x=4, y=5, z=6, w=7}}\n"
                  "items = {{tag=1, weight=0.5}, {tag=3, weight=2}}\nraw = {1, 2}\n");
    struct outcome linked = ONE("keep", "--arg", "rows=null,[20,30]", "--arg",
                                "list={0,{value=1,next=null}}", "--print", "list");
    assert_status(linked, 0);
    assert_contains(linked.out, "list = {{value=21, next=0x");
    assert_refused(ONE("keep", "--arg", "vectors=1,2,3"), "cannot fill whole elements of float4");
    assert_refused(ONE("keep", "--arg", "list=random:1"), "cannot make up the pointers");
}

static void variables_and_defaults(void **state)
{
    (void)state;
    assert_prints(LAUNCH("weigh", "1", "4", "--print", "out"), "out = {1, 4, 9, 18}\n");
    assert_prints(LAUNCH("weigh", "1", "4", "--const", "weights=5", "--const", "cursor=42",
                         "--print", "out", "--print", "last_block"),
                  "out = {5, 18, 9, 18}\nlast_block = 42\n");
    assert_refused(ONE("weigh", "--const", "weights=iota:5"), "has room for 4 elements, not 5");
    assert_refused(ONE("weigh", "--const", "fixed=3,4"), "'fixed' is const");
    assert_refused(ONE("weigh", "--const", "wieghts=3"), "weights");
    assert_refused(ONE("weigh", "--arg", "weights=3"), "set it with --const");
    assert_refused(ONE("weigh", "--const", "out=3"), "set it with --arg");
}

static void missing_arguments_come_with_flags_that_work(void **state)
{
    (void)state;
    struct outcome outcome = LAUNCH("unpack", "1", "8");
    assert_refused(outcome, "unpack(float *out, struct view v)");
    struct words words = {0};
    WORDS_ADD(&words, build_path("bin/cuemu"), "run", kernels(), "--kernel=unpack", "--grid=1",
              "--block=1");
    assert_true(words_split(&words, strstr(outcome.err, "  --arg"), NULL));
    assert_status(run_program(NULL, (const char *const *)words.items), 0);
    words_free(&words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_take_the_parameters_types),
        cmocka_unit_test(buffers_of_every_kind),
        cmocka_unit_test(pointers_into_other_arguments),
        cmocka_unit_test(structs_by_name_and_by_position),
        cmocka_unit_test(buffers_of_vectors_structs_and_pointers),
        cmocka_unit_test(variables_and_defaults),
        cmocka_unit_test(missing_arguments_come_with_flags_that_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
