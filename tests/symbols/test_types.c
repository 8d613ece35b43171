#include "support/support.h"

#include "base/alloc.h"
#include "symbols/debug_info.h"
#include "symbols/locate.h"
#include "symbols/value.h"
#include "symbols/value_text.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *shapes;
static uintptr_t anchor;

static void load(const char *compiler, const char *debug_flag)
{
    if (!have_program(compiler))
        skip();
    const char *const path = scratch_path(formatted("%s%s.so", compiler, debug_flag));
    assert_status(RUN(compiler, "-std=c++17", "-g", debug_flag, "-shared", "-fPIC",
                      "tests/symbols/shapes.cc", "-o", path),
                  0);
    shapes = dlopen(path, RTLD_NOW);
    assert_non_null(shapes);
    anchor = (uintptr_t)dlsym(shapes, "anchor");
}

static const struct type *type_named(const char *variable)
{
    Dwarf_Die *dies;
    assert_true(debug_info_variables(anchor, variable, 0, &dies) > 0);
    const struct type *const type = type_of_die(dies);
    free(dies);
    return type;
}

static const char *shown(const struct type *type, const void *bytes, const bool *written,
                         char format)
{
    struct text text = {0};
    value_text_format(&text, type, bytes, written, &(struct value_style){.format = format});
    const char *const kept = formatted("%s", text.data);
    text_free(&text);
    return kept;
}

static void check_values(void)
{
    static const char *const cases[][3] = {
        {"list", "node list",
         "{<base> = {id = 7}, next = 0x0, {whole = 16909060, parts = {4 '\\004', 3 '\\003', "
         "2 '\\002', 1 '\\001'}}, low = -2, high = 300, axis = back, flag = true}"},
        {"point", "geometry::vec<3> point", "{at = {0.1, 100, 1e+20}}"},
        {"colour", "float4 colour", "{x = 1, y = 2.5, z = -0, w = 0.33333334}"},
        {"halves", "__half halves[2]", "{0.3333, -inf}"},
        {"packet", "tight packet", "{tag = 10 '\\n', value = 0.1}"},
        {"grid", "const int grid[2][12]", "{{1, 2, 0 <repeats 10 times>}, {0 <repeats 12 times>}}"},
        {"word", "char word[8]", "\"a\\\"\\033\""},
        {"pointers", "const float *const *volatile pointers", "0x0"},
        {"rows", "int (*rows)[4]", "0x0"},
        {"callbacks", "void (*callbacks[2])(int, const char *)", "{0x0, 0x0}"},
        {"largest", "unsigned long long largest", "18446744073709551615"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct type *const type = type_named(cases[i][0]);
        assert_string_equal(type_declaration(type, cases[i][0]), cases[i][1]);
        assert_string_equal(shown(type, dlsym(shapes, cases[i][0]), NULL, 0), cases[i][2]);
    }
}

static void check_layouts(void)
{
    struct type_member member;
    assert_true(type_find_member(type_named("list"), "next", &member));
    assert_true(member.type->target->is_const);
    assert_int_equal(member.type->target->alignment, 8);
    assert_true(type_find_member(member.type->target, "parts", &member));
    assert_int_equal(member.offset, 16);
    assert_true(type_named("colour")->is_vector);
    assert_int_equal(type_named("colour")->alignment, 16);
    assert_int_equal(type_named("packet")->alignment, 1);
    assert_int_equal(type_named("reference")->kind, TYPE_REFERENCE);
    assert_ptr_equal(type_find(anchor, "geometry::vec<3>"), type_named("point"));
    assert_ptr_equal(type_find(anchor, "struct vec<3>"), type_named("point"));
    assert_null(type_find(anchor, "other::vec<3>"));
    assert_string_equal(debug_info_symbol(anchor + 1, NULL), "anchor");
}

static void gcc_types_read_right(void **state)
{
    (void)state;
    load("g++", "-gdwarf-5");
    check_values();
    check_layouts();
    static const char *const others[] = {"-gdwarf-4", "-gdwarf-2", "-gsplit-dwarf", "-gz",
                                         "-fdebug-types-section"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        load("g++", others[i]);
        check_values();
    }
}

static void clang_types_read_right(void **state)
{
    (void)state;
    load("clang++", "-g");
    check_values();
    check_layouts();
}

static void formats_and_unwritten_bytes(void **state)
{
    (void)state;
    const struct type *const type = type_array_of(type_builtin("short"), 2);
    const short numbers[] = {-2, 65};
    assert_string_equal(shown(type, numbers, NULL, 'x'), "{0xfffe, 0x41}");
    assert_string_equal(shown(type, numbers, NULL, 'u'), "{65534, 65}");
    assert_string_equal(shown(type, numbers, NULL, 'z'), "{0xfffe, 0x0041}");
    assert_string_equal(shown(type, numbers, NULL, 't'), "{1111111111111110, 1000001}");
    assert_string_equal(shown(type, numbers, NULL, 'c'), "{-2 '\\376', 65 'A'}");
    assert_string_equal(shown(type, numbers, (bool[]){true, true, true, false}, 0),
                        "{-2, <never written>}");
}

static uint16_t narrowed(const struct type *type, double number)
{
    uint16_t bits = 0;
    value_from_double(type, number, &bits);
    return bits;
}

static void every_half_rounds_to_nearest_even(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint16_t one, infinity;
    } kinds[] = {{"half", 0x3c00, 0x7c00}, {"nv_bfloat16", 0x3f80, 0x7f80}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct type *const type = type_builtin(kinds[i].name);
        assert_int_equal(narrowed(type, 1), kinds[i].one);
        assert_int_equal(narrowed(type, 1e300), kinds[i].infinity);
        for (uint16_t bits = 0; bits + 1 < kinds[i].infinity; bits++) {
            const double low = value_to_double(type, &bits);
            const double middle = (low + value_to_double(type, &(uint16_t){bits + 1})) / 2;
            assert_int_equal(narrowed(type, -low), 0x8000 | bits);
            assert_int_equal(narrowed(type, middle), bits + bits % 2);
            assert_int_equal(narrowed(type, nextafter(middle, 0)), bits);
            assert_int_equal(narrowed(type, nextafter(middle, INFINITY)), bits + 1);
        }
    }
}

static __attribute__((noinline)) void find_caller(struct place *place)
{
    *place = locate_caller(__builtin_return_address(0));
}

static inline __attribute__((always_inline)) size_t inlined(struct place *places, unsigned *line)
{
    return *line = __LINE__, locate_stack(0, places, 2);
}

static void host_addresses_become_the_users_places(void **state)
{
    (void)state;
    struct place places[2];
    find_caller(places);
    assert_int_equal(places[0].line, __LINE__ - 1);
    assert_string_equal(places[0].file, __FILE__);
    unsigned line = 0;
    assert_int_equal(inlined(places, &line), 2);
    assert_int_equal(places[1].line, __LINE__ - 1);
    assert_string_equal(places[1].function, __func__);
    assert_int_equal(places[0].line, line);
    assert_string_equal(places[0].function, "inlined");
    assert_int_equal(locate_pc((uintptr_t)locate_pc, places, 2), 0);
    assert_int_equal(locate_pc(1, places, 2), 0);
    assert_false(locate_is_user_file("/opt/x/include/cuemu/cuda/cuda_runtime.h"));
    assert_false(locate_is_user_file("/usr/include/c++/12/bits/stl_algo.h"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gcc_types_read_right),
        cmocka_unit_test(clang_types_read_right),
        cmocka_unit_test(formats_and_unwritten_bytes),
        cmocka_unit_test(every_half_rounds_to_nearest_even),
        cmocka_unit_test(host_addresses_become_the_users_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
