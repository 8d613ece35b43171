/* The translator by itself: what it says of malformed and unsupported PTX, and a seeded fuzz. */
#include "support/support.h"

#include "base/alloc.h"
#include "data/mutate.h"
#include "ptx/file.h"
#include "ptx/inline.h"

#include <stdio.h>

#define HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"

/* The body is on line 5. */
#define KERNEL(body)                                                                               \
    HEADER ".entry k(.param .u64 out) { .reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .pred p;\n" body   \
           "\n}\n"

static bool translate(const char *text, size_t length, struct text *source, struct error *error)
{
    const struct ptx_file file = {.path = "k.ptx", .text = text, .length = length};
    struct ptx_translation translation = {0};
    const bool ok = ptx_translate_file(&file, &translation, error);
    *source = translation.source;
    return ok;
}

static const char *translated(const char *text)
{
    struct text source;
    struct error error;
    const char *result = translate(text, strlen(text), &source, &error)
                             ? formatted("%s", text_string(&source))
                             : formatted("%s", error.message);
    text_free(&source);
    return result;
}

static void each_fault_is_named_at_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "k.ptx:1: expected '.version', with which a PTX file starts, but the text ends"},
        {"\n__global__ void k() {}",
         "k.ptx:2: expected '.version', with which a PTX file starts, and found '__global__'"},
        {".version 8.0\n.target sm_80\n.address_size 32\n",
         "k.ptx:3: cuemu does not support 32-bit PTX: '.address_size 64' must follow the .target"},
        {".version 8.0\n.target sm_13, map_f64_to_f32\n",
         "k.ptx:2: cuemu does not support the target 'map_f64_to_f32'"},
        {HEADER "#include \"a.h\"\n",
         "k.ptx:4: cuemu does not run the preprocessor on PTX: expand it with cpp first"},
        {HEADER "/* open\n\n", "k.ptx:4: this comment never ends"},
        {HEADER ".entry k() {\n ret;\n", "k.ptx:5: expected '}', but the text ends"},
        {HEADER ".global .b8 big[1073741824][2];",
         "k.ptx:4: 'big' is larger than the 1073741824 bytes that it may have"},
        {HEADER ".global .b8 a[2] = {1, 2, 3};", "k.ptx:4: 'a' has too many initial values"},
        {HEADER ".global .b8 a[2][2] = {{1}, {2, 3}};",
         "k.ptx:4: cuemu does not support a short list before another: write out its zeros"},
        {"// old Macs\r.version 8.0\r\n\r.target",
         "k.ptx:4: expected a target, such as sm_90, but the text ends"},
        {HEADER ".global .align 3 .b8 a[2];", "k.ptx:4: an alignment must be a power of two"},
        {HEADER ".entry k() { ret; }\n.entry k() { ret; }", "k.ptx:5: 'k' is defined twice"},
        {KERNEL("mov.u32 %r0, 1\n\nret;"), "k.ptx:5: expected ';', and found 'ret'"},
        {KERNEL("mov.u32 %r4, 1;"), "k.ptx:5: in 'mov.u32': '%r4' is not declared"},
        {KERNEL("{ .reg .b32 t; } mov.u32 t, 1;"), "k.ptx:5: in 'mov.u32': 't' is not declared"},
        {KERNEL("mov.u32 %r0, 0x1g;"),
         "k.ptx:5: expected a well-formed number of at most 64 bits, and found '0x1g'"},
        {KERNEL("mov.u32 %r0, 1 / 0;"), "k.ptx:5: this constant divides by zero"},
        {KERNEL("mov.u32 5, %r0;"), "k.ptx:5: in 'mov.u32': a result must go to a register"},
        {KERNEL("add.u64 %rd0, %rd1, %r0;"),
         "k.ptx:5: in 'add.u64': '%r0' is a .b32 register, where a .u64 is needed"},
        {KERNEL("add.u32 %r0, %r1;"), "k.ptx:5: in 'add.u32': it takes 3 operands, and has 2"},
        {KERNEL("@%r0 ret;"), "k.ptx:5: '%r0' is a .b32 register, where a .pred is needed"},
        {KERNEL("ld.global.v4.u32 {%r0, %r1}, [%rd0];"),
         "k.ptx:5: in 'ld.global.v4.u32': a vector has 2 elements, where 4 are needed"},
        {KERNEL("ld.global.u32 %r0, %rd0;"),
         "k.ptx:5: in 'ld.global.u32': an address needs square brackets"},
        {KERNEL("st.param.u64 [out], 0;"),
         "k.ptx:5: in 'st.param.u64': a kernel cannot write its parameter 'out'"},
        {KERNEL("bra NOWHERE;"), "k.ptx:5: in 'bra': 'NOWHERE' is not declared"},
        {KERNEL("A: ret; A: ret;"), "k.ptx:5: 'A' is declared twice"},
        {KERNEL("shufl.sync.idx.b32 %r0, %r0, 0, 31, -1;"),
         "k.ptx:5: cuemu does not support the instruction 'shufl.sync.idx.b32'; did you mean "
         "'shfl'?"},
        {KERNEL("tcgen05.fence::before_thread_sync;"),
         "k.ptx:5: cuemu does not support the instruction 'tcgen05.fence::before_thread_sync'"},
        {KERNEL("ld.global.fast.u32 %r0, [%rd0];"),
         "k.ptx:5: cuemu does not support the modifier '.fast' in 'ld.global.fast.u32'"},
        {KERNEL("ld.global %r0, [%rd0];"), "k.ptx:5: cuemu does not support 'ld.global': a "
                                           "modifier is missing, or these do not go together"},
        {KERNEL("mov.u32 %r0, %envreg3;"), "k.ptx:5: in 'mov.u32': '%envreg3' is not declared, and "
                                           "is no special register that cuemu supports"},
        {KERNEL("elect.sync %r0|p, -1;"),
         "k.ptx:5: 'elect.sync' needs a .target of sm_90 or later"},
        {KERNEL("call f;") ".extern .func f();",
         "k.ptx:5: 'f' is called, but not defined in this file: cuemu does not link PTX files"},
        {KERNEL("call f, (%r0);") ".func f() { ret; }",
         "k.ptx:5: 'f' takes 0 arguments and gives no result"},
        {KERNEL("mov.u64 %rd0, t;") ".global .texref t;",
         "k.ptx:5: in 'mov.u64': cuemu does not support the .texref 't': use a texture object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(translated(cases[i][0]), cases[i][1]);
}

static void nesting_has_a_limit(void **state)
{
    (void)state;
    static const char *const openers[][2] = {
        {"", "{"}, {"mov.u32 %r0, ", "("}, {"mov.u32 %r0, ", "~"}, {"mov.u32 %r0, ", "1?"}};
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        struct text text = {0};
        text_addf(&text, HEADER ".entry k() { %s", openers[i][0]);
        for (int depth = 0; depth < 1000 * 1000; depth++)
            text_add(&text, openers[i][1]);
        assert_string_equal(translated(text.data), "k.ptx:4: this is nested more than 64 deep");
        text_free(&text);
    }
}

static void a_name_that_would_grow_without_end_stays_mangled(void **state)
{
    (void)state;
    struct text symbol = {0};
    text_add(&symbol, "_Z1kI1AIiE");
    for (const char *last = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++)
        text_addf(&symbol, "S0_IS%c_S%c_E", *last, *last);
    text_add(&symbol, "Evv");
    assert_contains(translated(formatted(HEADER ".entry %s() { ret; }", symbol.data)),
                    formatted("CUEMU_PTX_NAME(\"%s\"", symbol.data));
    text_free(&symbol);
}

static void a_kernel_has_a_limit_of_statements(void **state)
{
    (void)state;
    struct text text = {0};
    text_add(&text, HEADER ".entry k() {");
    for (int i = 0; i < 300 * 1000; i++)
        text_add(&text, "{}");
    text_add(&text, "}");
    assert_string_equal(
        translated(text.data),
        "k.ptx:4: the kernels reach more than 500000 statements: choose one with --kernel");
    text_free(&text);
}

static void only_what_a_kernel_reaches_is_refused(void **state)
{
    (void)state;
    assert_contains(translated(KERNEL("ret;") ".func f() { tcgen05.fence::before_thread_sync; }"),
                    "__global__");
    assert_contains(translated(KERNEL(".reg .b32 %many<4000000000>; mov.u32 %many3999999999, 1;")),
                    "__global__");
}

static void modifiers_come_in_any_order_but_types_keep_theirs(void **state)
{
    (void)state;
    const char *usual = translated(KERNEL("ld.global.nc.v2.u32 {%r0, %r1}, [%rd0];"));
    assert_contains(usual, "__global__");
    assert_string_equal(usual, translated(KERNEL("ld.u32.v2.nc.global {%r0, %r1}, [%rd0];")));
    assert_string_not_equal(translated(KERNEL("cvt.u64.s32 %rd0, %rd1;")),
                            translated(KERNEL("cvt.s32.u64 %rd0, %rd1;")));
}

static void a_library_s_code_is_at_the_line_that_it_was_inlined_at(void **state)
{
    (void)state;
    const char *source = translated(
        KERNEL(".loc 1 10 3\n mov.u32 %r0, 1;\n"
               ".loc 1 4 1, function_name $s, inlined_at 1 10 3\n"
               ".loc 2 700 1, function_name $s, inlined_at 1 4 1\n"
               ".loc 2 800 1, function_name $s + 4, inlined_at 2 700 1\n mov.u32 %r0, 2;\n"
               ".loc 1 0 0\n mov.u32 %r0, 3;\n"
               ".loc 1 12 1\n // begin inline asm\n .loc 1 13 1\n mov.u32 %r0, 4;\n // end inline "
               "asm\n") ".file 1 \"C:\\\\src\\\\a.cu\"\n.file 2 "
                        "\"/opt/cuda/include/sm_20_atomic_functions.hpp\"\n");
    static const unsigned lines[] = {10, 4, 4, 12};
    for (unsigned i = 0; i < COUNT_OF(lines); i++) {
        const char *at = strstr(source, formatted("(uint32_t)%uU", i + 1));
        assert_non_null(at);
        while (!text_starts_with(at, "#line"))
            at--;
        assert_int_equal(strtoul(at + strlen("#line"), NULL, 10), lines[i]);
    }
    assert_contains(source, "\"C:\\134src\\134a.cu\"");
}

static const char *const pieces[] = {
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ";",
    ",",
    "|",
    "@",
    "!",
    "-",
    "_",
    ":",
    "\"",
    "/*",
    "//",
    "\n",
    "`",
    "%",
    "%0",
    "%9",
    ".reg",
    ".v4",
    ".pred",
    ".b128",
    ".f64",
    ".s8",
    ".u4",
    ".shared",
    ".param",
    ".extern",
    ".entry",
    ".func",
    ".loc 1",
    "<9>",
    "[]",
    "= {",
    "0f",
    "1e999",
    "99999999999999999999",
    "%tid.x",
    "call",
    "bra",
    "sums",
    "halve",
    "by_hand",
    "shape",
    "all",
    "generic(",
    "0xff00(",
    ".alias",
    ".texref",
    ".section",
};

static unsigned count_lines(const char *text, size_t size)
{
    unsigned count = 1;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\n';
    return count;
}

/* What is accepted must be C that compiles. A longer run tries each such file. */
static void damaged_files_are_translated_or_refused_at_a_line(void **state)
{
    (void)state;
    const char *sample = file_contents("tests/ptx/programs/by_hand.ptx");
    unsigned long refused = 0;
    const unsigned long rounds = fuzz_rounds(3000);
    for (uint64_t round = 0, seed = 1; round < rounds; round++) {
        size_t size = strlen(sample);
        char *text = fuzz_mutate(&seed, sample, &size, pieces, COUNT_OF(pieces));
        struct text source;
        struct error error;
        if (!translate(text, size, &source, &error)) {
            assert_true(text_starts_with(error.message, "k.ptx:"));
            assert_in_range(strtoul(error.message + strlen("k.ptx:"), NULL, 10), 1,
                            count_lines(text, size));
            refused++;
        } else if ((round - refused) % (rounds > 3000 ? 1 : 100) == 0) {
            const char *path = scratch_file("damaged.ptx", formatted("%.*s", (int)size, text));
            struct outcome build = CUEMU("cc", "-O0", path, "-o", scratch_path("damaged.so"));
            if (build.status && !text_starts_with(build.err, formatted("cuemu: %s", path)))
                fail_msg("%.*s\n%s", (int)size, text, build.err);
        }
        text_free(&source);
        free(text);
    }
    assert_in_range(refused, rounds / 2, rounds - rounds / 50);
}

static void damaged_statements_are_translated_or_refused(void **state)
{
    (void)state;
    static const char *const samples[] = {
        "{ .reg .pred p; .reg .v2 .b32 v; A: setp.lt.u32 p, %0, %2; @!p bra A; ld.v2.b32 v, [%1 + "
        "%2 * 4]; }",
        "add.cc.u32 %0, %0, %%laneid; shfl.sync.up.b32 %0|_, %0, 1, 0, -1; { .reg .b32 kept;",
        "mov.b64 {%0, kept}, %1; cvt.rni.sat.s8.f32 %0, %3; }",
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%3, %3, %3, %3}, {%0, %0}, {%0}, {%3, "
        "%3, %3, %3};",
        "atom.relaxed.gpu.global.add.u32 %0, [%1], 1; cp.async.ca.shared.global [%0], [%1], 16, "
        "%0;",
    };
    static const struct ptx_inline_operand operands[] = {
        {'r', NULL}, {'l', NULL}, {'n', NULL}, {'f', NULL}};
    struct words headers = {0};
    struct ptx_inline *unit = ptx_inline_create(&headers);
    unsigned long accepted = 0;
    for (uint64_t round = 0, seed = 2; round < fuzz_rounds(20000); round++) {
        const char *sample = samples[round % COUNT_OF(samples)];
        size_t size = strlen(sample);
        char *bytes = fuzz_mutate(&seed, sample, &size, pieces, COUNT_OF(pieces)),
             *text = strndup(bytes, size);
        struct text code = {0};
        struct error error = {""};
        const bool ok =
            ptx_inline_translate(unit, text, operands, COUNT_OF(operands), &code, &error);
        assert_true(ok ? !strchr(text_string(&code), '\n') : *error.message);
        accepted += ok;
        text_free(&code);
        free(text);
        free(bytes);
    }
    assert_true(accepted > 0);
    ptx_inline_destroy(unit);
    words_free(&headers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_is_named_at_its_line),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(a_name_that_would_grow_without_end_stays_mangled),
        cmocka_unit_test(a_kernel_has_a_limit_of_statements),
        cmocka_unit_test(only_what_a_kernel_reaches_is_refused),
        cmocka_unit_test(modifiers_come_in_any_order_but_types_keep_theirs),
        cmocka_unit_test(a_library_s_code_is_at_the_line_that_it_was_inlined_at),
        cmocka_unit_test(damaged_files_are_translated_or_refused_at_a_line),
        cmocka_unit_test(damaged_statements_are_translated_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
