#include "support/support.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "base/float_format.h"

#include <stdlib.h>

static void a_name_fits_in_any_spelling(void **state)
{
    (void)state;
    static const struct {
        const char *full, *name;
        enum name_fit fit;
    } cases[] = {
        {"put<long unsigned int>", "put< unsigned long >", NAME_FIT_WHOLE},
        {"put<long long int, int>", "put<signed long long,signed>", NAME_FIT_WHOLE},
        {"put<__int128 unsigned>", "put<unsigned __int128>", NAME_FIT_WHOLE},
        {"a::put<unsigned int*>", "put<unsigned *>", NAME_FIT_UNQUALIFIED},
        {"a::put<b<int> >", "a::put", NAME_FIT_TEMPLATE},
        {"box<int>::get", "box::get", NAME_FIT_TEMPLATE},
        {"box<int>::operator<", "operator <", NAME_FIT_UNQUALIFIED},
        {"put<long int>", "put<long long>", NAME_FIT_NONE},
        {"put<signed char>", "put<char>", NAME_FIT_NONE},
        {"put<long double>", "put<double>", NAME_FIT_NONE},
        {"put<a::b>", "b", NAME_FIT_NONE},
        {"output", "put", NAME_FIT_NONE},
        {NULL, "put", NAME_FIT_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (cxx_name_fit(cases[i].full, cases[i].name) != cases[i].fit)
            fail_msg("%s fits wrongly in case %zu", cases[i].name, i);
}

static void printed_floats_read_back(void **state)
{
    (void)state;
    for (enum float_format format = FLOAT_HALF; format <= FLOAT_DOUBLE; format++) {
        const uint64_t infinity = float_formats[format].infinity;
        for (uint64_t bits = 0; bits < infinity; bits += infinity / 4999 | 1) {
            char text[FLOAT_TEXT_BYTES];
            float_format_print(format, float_format_value(format, bits), text);
            const double back = format == FLOAT_SINGLE ? strtof(text, NULL) : strtod(text, NULL);
            assert_int_equal(float_format_nearest(format, back), bits);
        }
    }
}

static void a_long_double_is_rounded_once(void **state)
{
    (void)state;
    assert_int_equal(float_format_nearest(FLOAT_HALF, 2049), 0x6800);
    assert_int_equal(float_format_nearest(FLOAT_HALF, 2049 + 0x1p-50L), 0x6801);
    assert_int_equal(float_format_nearest(FLOAT_HALF, 2051 - 0x1p-50L), 0x6801);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_fits_in_any_spelling),
        cmocka_unit_test(printed_floats_read_back),
        cmocka_unit_test(a_long_double_is_rounded_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
