/* The rewriter by itself: launches, inline PTX, columns, and a seeded fuzz of all three. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cc/rewrite.h"
#include "support/support.h"

static struct tokens read_code(const char *code)
{
    const char *text = formatted("# 1 \"a.cu\"\n%s", code);
    return tokens_read(text, strlen(text), true);
}

/* The rewritten code without its spaces and with P( for the call that pushes, or the error. */
static const char *launched(const char *code)
{
    struct tokens tokens = read_code(code);
    struct error error;
    struct text text = {0};
    bool ok = rewrite_launches(&tokens, &error);
    for (size_t i = 1; i < tokens.count; i++) {
        if (tokens_is(&tokens, i, "(cuemu_rt_push_launch"))
            text_add(&text, "(P");
        else if (tokens_is(&tokens, i, "(\"a.cu\", 1,"))
            text_add(&text, "(");
        else
            text_add_bytes(&text, tokens.items[i].text.start, tokens.items[i].text.length);
    }
    const char *result = formatted("%s", ok ? text_string(&text) : error.message);
    text_free(&text);
    tokens_free(&tokens);
    return result;
}

static void launches_become_one_expression(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"k<<<1, 2>>>(x);", "(P(1,2),k(x));"},
        {"k << < 1, 2 >> > (x);", "(P(1,2),k(x));"},
        {"k<<<g, b, n, s> > >();", "(P(g,b,n,s),k());"},
        {"k<(1<<8)><<<1, 2>>>(x);", "(P(1,2),k<(1<<8)>(x));"},
        {"k<1<<8><<<1<<2, n>>1>>>(x);", "(P(1<<2,n>>1),k<1<<8>(x));"},
        {"k<A<B<int>>, (2>1)><<<1, 2>>>(x);", "(P(1,2),k<A<B<int>>,(2>1)>(x));"},
        {"a::b<T>::template k<U><<<1, 2>>>(x);", "(P(1,2),a::b<T>::templatek<U>(x));"},
        {"else ::k<<<1, 2>>>(x);", "else(P(1,2),::k(x));"},
        {"if (c) ::k<<<1, 2>>>(x);", "if(c)(P(1,2),::k(x));"},
        {"if (c) (*k)<<<1, 2>>>(x);", "if(c)(P(1,2),(*k)(x));"},
        {"if constexpr (c) (k)<<<1, 2>>>(x);", "ifconstexpr(c)(P(1,2),(k)(x));"},
        {"if (c) [[likely]] (k)<<<1, 2>>>(x);", "if(c)[[likely]](P(1,2),(k)(x));"},
        {"for (;;) table[i][j]<<<1, 2>>>(x);", "for(;;)(P(1,2),table[i][j](x));"},
        {"return p->get(3).k<<<1, 2>>>(x);", "return(P(1,2),p->get(3).k(x));"},
        {"pick<int>(n)<<<1, 2>>>(x);", "(P(1,2),pick<int>(n)(x));"},
        {"case 1: k<<<{1, 2}, a < b ? 1 : 2>>>(x);", "case1:(P({1,2},a<b?1:2),k(x));"},
        {"k<<<1, size<T>>>>(x);", "(P(1,size<T>),k(x));"},
        {"k<<<1, f<A<B<int>>>(3)>>>(x);", "(P(1,f<A<B<int>>>(3)),k(x));"},
        {"c ? a<<<1, 2>>>() : b<<<3, 4>>>();", "c?(P(1,2),a()):(P(3,4),b());"},
        {"a<<<1, 2>>>([] { b<<<3, 4>>>(); }());", "(P(1,2),a([]{(P(3,4),b());}()));"},
        {"k<<<1'000, ')'>>>(\")\");", "(P(1'000,')'),k(\")\"));"},
        {"k<<<1, 2, 0,\n# 1 \"a.cu\" 3 4\n__null\n# 1 \"a.cu\"\n>>>();", "(P(1,2,0,__null),k());"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(launched(cases[i][0]), cases[i][1]);
}

static void what_only_looks_like_a_launch_is_kept(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "\"k<<<1,2>>>(x)\"",
        "R\"q(\")k<<<1,2>>>(x))q\"",
        "operator<<<T>(a,b)",
        "A<B<C<int>>>(x)",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(launched(cases[i]), cases[i]);
}

static void a_malformed_launch_names_its_line(void **state)
{
    (void)state;
    static const char *const cases[] = {"\n; <<<1, 2>>>(x);", "\nk<<<1, 2>>(x);", "\nk<<<1>>>(x);",
                                        "\nk<<<1, 2>>>;", "\nk<<<1, 2>>>(x"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(launched(cases[i]), "a.cu:2: ");
}

/* Where a compiler would see the first token with this text, as "line:column". */
static const char *place_in(const char *text, const char *wanted)
{
    struct tokens tokens = tokens_read(text, strlen(text), true);
    size_t i = 0;
    while (i < tokens.count && !tokens_is(&tokens, i, wanted))
        i++;
    assert_true(i < tokens.count);
    const char *start = tokens.items[i].text.start, *line = start;
    while (line[-1] != '\n')
        line--;
    const char *place = formatted("%u:%d", tokens.items[i].line, (int)(start - line) + 1);
    tokens_free(&tokens);
    return place;
}

static void tokens_keep_their_lines_and_columns(void **state)
{
    (void)state;
    const char *source = scratch_file("places.cu", "\xef\xbb\xbf"
                                                   "int   first;\r\n"
                                                   "a[N]  = /* \xe9 */ second + TWICE(third);\r\n"
                                                   "kernel<<<grid,\n"
                                                   "     block>>>(argument);  last;\n");
    const char *preprocessed = formatted("# 1 \"%s\"\nint first;\n"
                                         "a[(100 * made)] = second + (2 * (third));\n"
                                         "kernel<<<grid,\n block>>>(argument); last;\n",
                                         source);
    struct tokens tokens = tokens_read(preprocessed, strlen(preprocessed), true);
    struct text text = {0};
    rewrite_columns(&tokens);
    assert_true(rewrite_launches(&tokens, NULL));
    tokens_write(&tokens, &text);
    static const char *const places[][2] = {
        {"first", "1:7"},  {"made", "2:3"},      {"second", "2:17"},
        {"third", "2:32"}, {"kernel", "3:1"},    {"grid", "3:10"},
        {"block", "4:6"},  {"argument", "4:15"}, {"last", "4:27"},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++)
        assert_string_equal(place_in(text.data, places[i][0]), places[i][1]);
    text_free(&text);
    tokens_free(&tokens);
}

static void unknown_assembly_is_left_alone(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "int f(void) asm(\"exit\");",
        "asm volatile(\"\" ::: \"memory\");",
        "asm(\"rdtsc\" : \"=a\"(low), \"=d\"(high));",
        "asm(\"mov %1, %0;\" : \"=r\"(a) : \"r\"(b));",
        "asm(\"mov.u32 %0, %2;\" : \"=r\"(a) : \"r\"(b));",
        "asm(\"ld.u32 %0, [%1];\" : \"=r\"(a) : \"r\"(offset));",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct tokens tokens = read_code(cases[i]);
        struct words headers = {0};
        if (rewrite_ptx(&tokens, &headers))
            fail_msg("rewrote %s", cases[i]);
        tokens_free(&tokens);
    }
}

static void add_random_code(struct text *text, unsigned *seed)
{
    static const char *const pieces[] = {
        "k",
        "<<<",
        ">>>",
        "k<<<1,2>>>(",
        "<",
        ">",
        ">>",
        "(",
        ")",
        ")",
        "[",
        "]",
        "{",
        "}",
        ",",
        ";",
        "::",
        "->",
        ".",
        " ",
        "\n",
        "template ",
        "if",
        "operator",
        "1'0",
        "1e+",
        "\"",
        "'",
        "\\",
        "\\\n",
        "R\"x(",
        ")x\"",
        "/*",
        "*/",
        "//",
        "\xe9",
        "\n# 7 \"b.h\" 1 3\n",
        "\n# 9",
        "\n#",
        "asm(\"",
        "asm(\"mov.b64 {%0,%1},%2;\":\"=r\"(a),\"=r\"(b):\"d\"(c))",
        "ld.v4.u32 ",
        "st.u8 [%0+",
        "bfe.u32 ",
        "mov.u32 %0,",
        "%0",
        "%tid.x",
        "%99",
        "0f",
        ";\":\"+l\"(a)",
    };
    for (int count = rand_r(seed) % 24; count > 0; count--)
        text_add(text, pieces[rand_r(seed) % COUNT_OF(pieces)]);
}

static size_t count_of(const struct tokens *tokens, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < tokens->count; i++)
        count += tokens_is(tokens, i, text);
    return count;
}

/* The text has no terminator, so that the sanitizers see any read past its end. */
static void check_random_code(const struct text *code)
{
    char *exact = memcpy(alloc_zeroed(code->length, 1), code->data, code->length);
    struct tokens tokens = tokens_read(exact, code->length, true);
    struct text out = {0};
    struct error error = {""};
    rewrite_columns(&tokens);
    struct words headers = {0};
    rewrite_ptx(&tokens, &headers);
    words_free(&headers);
    size_t names = count_of(&tokens, "k");
    if (!rewrite_launches(&tokens, &error))
        assert_contains(error.message, "a launch is written");
    assert_int_equal(count_of(&tokens, "k"), names);
    tokens_write(&tokens, &out);
    text_free(&out);
    tokens_free(&tokens);
    free(exact);
}

static void random_text_is_rewritten_or_refused(void **state)
{
    (void)state;
    const char *setting = getenv("CUEMU_FUZZ_ROUNDS");
    unsigned long rounds = setting ? strtoul(setting, NULL, 10) : 20000;
    unsigned seed = 1;
    struct text source = {0};
    for (int i = 0; i < 20; i++)
        add_random_code(&source, &seed);
    const char *path = scratch_file("random.cu", text_string(&source));
    text_free(&source);
    for (unsigned long round = 0; round < rounds; round++) {
        struct text code = {0};
        text_addf(&code, "# 1 \"%s\"\n", path);
        add_random_code(&code, &seed);
        check_random_code(&code);
        text_free(&code);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_become_one_expression),
        cmocka_unit_test(what_only_looks_like_a_launch_is_kept),
        cmocka_unit_test(a_malformed_launch_names_its_line),
        cmocka_unit_test(tokens_keep_their_lines_and_columns),
        cmocka_unit_test(unknown_assembly_is_left_alone),
        cmocka_unit_test(random_text_is_rewritten_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
