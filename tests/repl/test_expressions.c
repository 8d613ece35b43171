/* Expressions against the C compiler's own answers, and a seeded fuzzer. CUEMU_FUZZ_ROUNDS and
 * CUEMU_FUZZ_SEED make its run a longer or another one. */
#include "support/support.h"

#include "base/alloc.h"
#include "repl/expr/expr.h"
#include "symbols/value_text.h"

#include <stdlib.h>
#include <string.h>

enum { BASE = 0x1000 };

/* What expressions see, at address BASE. Nothing wrote `unset`. */
static struct world {
    int32_t i, a[4], unset;
    uint32_t u;
    float f;
    uint64_t p;
    struct {
        int8_t c;
        uint8_t bits;
        int16_t pair[2];
    } s;
} world;

static const struct world initial = {
    -7, {10, 20, 30, 40}, 0, 3, 1.5f, BASE + offsetof(struct world, a), {-2, 0xb4, {5, 6}}};

static const struct type *struct_type(void)
{
    static struct type_member members[3];
    static struct type type = {TYPE_STRUCT, "struct s",         sizeof world.s,
                               2,           .members = members, .member_count = COUNT_OF(members)};
    members[0] = (struct type_member){"c", type_builtin("char"), .offset = 0};
    members[1] =
        (struct type_member){"bits", type_builtin("int"), 1, .bit_offset = 2, .bit_size = 4};
    members[2] = (struct type_member){"pair", type_array_of(type_builtin("short"), 2), .offset = 2};
    return &type;
}

static bool lookup(void *context, const char *name, struct binding *binding, struct value *value,
                   struct error *error)
{
    (void)context;
    (void)binding;
    const struct type *integer = type_builtin("int");
    const struct {
        const char *name;
        const struct type *type;
        size_t offset;
    } variables[] = {
        {"i", integer, offsetof(struct world, i)},
        {"a", type_array_of(integer, 4), offsetof(struct world, a)},
        {"unset", integer, offsetof(struct world, unset)},
        {"u", type_builtin("unsigned"), offsetof(struct world, u)},
        {"f", type_builtin("float"), offsetof(struct world, f)},
        {"p", type_pointer_to(integer), offsetof(struct world, p)},
        {"s", struct_type(), offsetof(struct world, s)},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (strcmp(variables[i].name, name + (*name == '$')) != 0)
            continue;
        *value = value_at(variables[i].type, BASE + variables[i].offset);
        if (*name == '$')
            *value = (struct value){value->type, VALUE_HELD,
                                    .held = (const unsigned char *)&initial + variables[i].offset};
        return true;
    }
    return FAIL(error, "no symbol");
}

static const struct type *find_type(void *context, const char *name)
{
    (void)context;
    return strcmp(name, "struct s") == 0 ? struct_type() : type_builtin(name);
}

static bool is_inside(uint64_t address, size_t size, struct error *error)
{
    return (address - BASE <= sizeof world && size <= sizeof world - (address - BASE)) ||
           FAIL(error, "cannot access");
}

static bool read_world(void *context, uint64_t address, void *to, bool *written, size_t size,
                       struct error *error)
{
    (void)context;
    if (!is_inside(address, size, error))
        return false;
    memcpy(to, (char *)&world + (address - BASE), size);
    for (size_t i = 0; i < size; i++)
        written[i] = address - BASE + i - offsetof(struct world, unset) >= sizeof world.unset;
    return true;
}

static bool write_world(void *context, uint64_t address, const void *from, size_t size,
                        struct error *error)
{
    (void)context;
    return is_inside(address, size, error) && memcpy((char *)&world + (address - BASE), from, size);
}

static bool refuse_variable(void *context, const char *name, const struct value *value,
                            struct error *error)
{
    (void)context;
    (void)value;
    return FAIL(error, "%s cannot be changed", name);
}

static const struct environment environment = {NULL,       lookup,      find_type,
                                               read_world, write_world, refuse_variable};

/* Adds the value, or the error. */
static bool evaluate(const char *text, struct text *out)
{
    struct error error = {""};
    struct value value;
    struct contents contents;
    world = initial;
    struct expr *expr = expr_parse(text, &environment, &error);
    bool valid = expr && expr_evaluate(expr, &environment, &value, &error) &&
                 value_contents(&value, &environment, &contents, &error);
    if (valid) {
        value_text_format(out, value.type, contents.bytes, contents.written, NULL);
        contents_free(&contents);
    } else {
        text_add(out, error.message);
    }
    expr_free(expr);
    return valid;
}

static const char *result(const char *text)
{
    struct text out = {0};
    evaluate(text, &out);
    const char *kept = formatted("%s", text_string(&out));
    text_free(&out);
    return kept;
}

#define assert_as_in_c(expression)                                                                 \
    do {                                                                                           \
        assert_string_equal(result("(long)(" #expression ")"),                                     \
                            formatted("%ld", (long)(expression)));                                 \
        assert_string_equal(result("sizeof(" #expression ")"),                                     \
                            formatted("%zu", sizeof(expression)));                                 \
    } while (0)

#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"

/* NOLINTBEGIN(bugprone-sizeof-expression,bugprone-integer-division): these are the subject. */
static void arithmetic_is_that_of_c(void **state)
{
    (void)state;
    int i = initial.i, a[] = {10, 20, 30, 40}, *p = a;
    unsigned u = initial.u;
    float f = initial.f;
    assert_as_in_c(1 + 2 * 3 - 4 / 2 % 3);
    assert_as_in_c(1 << 2 + 1 | 6 & 3 ^ 8);
    assert_as_in_c(i / 2 * 100 + i % 2);
    assert_as_in_c(i / u);
    assert_as_in_c(i < u);
    assert_as_in_c(i < (long)u);
    assert_as_in_c(i >> 1);
    assert_as_in_c(u - 4);
    assert_as_in_c(-u >> 1);
    assert_as_in_c(~i + !i + !!i);
    assert_as_in_c(0xffffffff + 1);
    assert_as_in_c(4294967295 + 1);
    assert_as_in_c(1ull << 40);
    assert_as_in_c(017 + 0b11 + '\n' + '\x41');
    assert_as_in_c((unsigned char)i);
    assert_as_in_c((short)70000 + (char)200);
    assert_as_in_c((i)-1);
    assert_as_in_c((unsigned)-1);
    assert_as_in_c(f * i);
    assert_as_in_c(16777216.0f + 1 + 1);
    assert_as_in_c(16777216.0 + 1 + 1);
    assert_as_in_c(0.1f == 0.1);
    assert_as_in_c(1e3 / .5 + 0x1p4);
    assert_as_in_c(i < 0 ? i : u);
    assert_as_in_c(i > 0 ? 1 : u > 2 ? 2 : 3);
    assert_as_in_c(i && 0 || f > 1 == 1);
    assert_as_in_c(a[1] + *p + *(2 + p) + p[u]);
    assert_as_in_c(&a[3] - p);
    assert_as_in_c(p + 1 > p);
    assert_as_in_c(*(unsigned char *)&i);
}
/* NOLINTEND(bugprone-sizeof-expression,bugprone-integer-division) */

static void debugger_forms_work(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a[1]@2", "{20, 30}"},
        {"*p@1 + 2", "{10, 20, 30}"},
        {"s.bits", "-3"},
        {"(&s)->pair[1]", "6"},
        {"$s.pair[1] + $a[2]", "36"},
        {"s.bits = 7", "7"},
        {"(a[2] <<= 1) + a[2]", "120"},
        {"unset + 1", "<never written>"},
        {"a[3]@2", "{40, <never written>}"},
        {"0 && *(int *)0", "0"},
        {"sizeof *(double *)0", "8"},
        {"(int)1e30", "2147483647"},
        {"(unsigned)-1.5", "0"},
        {"(int)(0.0 / 0)", "0"},
        {"1 << 32", "0"},
        {"i >> 99", "-1"},
        {"(-9223372036854775807 - 1) / -1", "-9223372036854775808"},
        {"isnan(0.0 / 0) + isinf(f / 0) + abs(i) + min(i, 2) + max(f, 2)", "4"},
        {"a[unset]", "the index was never written"},
        {"$a[4]", "'int [4]' has no element 4"},
        {"p * 2", "that operator does not take 'int *' and 'int'"},
        {"1 = 2", "the left side of the assignment is not in memory"},
        {"99999999999999999999", "invalid number \"99999999999999999999\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(result(cases[i][0]), cases[i][1]);
}

static void deep_nesting_is_refused(void **state)
{
    (void)state;
    static const char *const parts[] = {
        "(", "!", "1+", "a[", "i=", "1?1:", "(int)", "abs(", "sizeof "};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct text text = {0};
        for (int repeat = 0; repeat < 100000; repeat++)
            text_add(&text, parts[i]);
        assert_contains(result(text.data), "nested more than 100 deep");
        text_free(&text);
    }
}

#define PICK(random, table) (table)[rand_r(random) % COUNT_OF(table)]

/* Each # in a form is another expression. */
static void generate(struct text *out, unsigned *random, int depth)
{
    static const char *const leaves[] = {"i",
                                         "a",
                                         "unset",
                                         "u",
                                         "f",
                                         "p",
                                         "s",
                                         "$a",
                                         "$s",
                                         "$p",
                                         "s.bits",
                                         "$s.bits",
                                         "0",
                                         "1",
                                         "3",
                                         "-1",
                                         "64",
                                         "'x'",
                                         "2147483648",
                                         "0x7fffffffffffffff",
                                         "0x8000000000000000",
                                         "1e308",
                                         "0.5f",
                                         "0x1000"};
    static const char *const forms[] = {"(#)",
                                        "# + #",
                                        "(# - #)",
                                        "# * #",
                                        "(# / #)",
                                        "# % #",
                                        "(# << #)",
                                        "# >> #",
                                        "# < #",
                                        "# == #",
                                        "# & #",
                                        "# && #",
                                        "(# ? # : #)",
                                        "(#)[#]",
                                        "(# @ #)",
                                        "*#",
                                        "&#",
                                        "- #",
                                        "~#",
                                        "!#",
                                        "(#).pair",
                                        "(#)->bits",
                                        "(# = #)",
                                        "(# /= #)",
                                        "sizeof(#)",
                                        "min(#, #)",
                                        "abs(#)",
                                        "(char)#",
                                        "(unsigned long)#",
                                        "(half)#",
                                        "(bool)#",
                                        "(long double)#",
                                        "(void *)#",
                                        "(double **)#",
                                        "(struct s)#",
                                        "*(struct s *)#"};
    for (const char *form = depth && rand_r(random) % 5 ? PICK(random, forms)
                                                        : PICK(random, leaves);
         *form; form++) {
        if (*form == '#')
            generate(out, random, depth - 1);
        else
            text_add_bytes(out, form, 1);
    }
}

static void damage(struct text *text, unsigned *random)
{
    static const char letters[] = "()[]<>*&@$.,:?='\\\"-+ex0u \x01\xff";
    size_t at = rand_r(random);
    if (text->length)
        text->data[at % text->length] = PICK(random, letters);
}

static unsigned from_environment(const char *name, unsigned otherwise)
{
    const char *text = getenv(name);
    return text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
}

static void any_text_gives_a_value_or_a_message(void **state)
{
    (void)state;
    unsigned random = from_environment("CUEMU_FUZZ_SEED", 1);
    unsigned rounds = from_environment("CUEMU_FUZZ_ROUNDS", 30000), values = 0;
    for (unsigned round = 0; round < rounds; round++) {
        struct text text = {0}, first = {0}, second = {0};
        generate(&text, &random, 1 + (int)(round % 5));
        for (unsigned cuts = round % 2 * (1 + round % 3); cuts; cuts--)
            damage(&text, &random);
        values += evaluate(text.data, &first);
        evaluate(text.data, &second);
        if (!first.length || strcmp(text_string(&first), text_string(&second)) != 0)
            fail_msg("`%s' gave \"%s\", then \"%s\"", text.data, text_string(&first),
                     text_string(&second));
        text_free(&text);
        text_free(&first);
        text_free(&second);
    }
    assert_in_range(values, rounds / 10, rounds - rounds / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_is_that_of_c),
        cmocka_unit_test(debugger_forms_work),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(any_text_gives_a_value_or_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
