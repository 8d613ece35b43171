/* Numbers: their text, their conversions, their generators and their comparison. */
#include "data/compare.h"
#include "data/fixtures.h"
#include "data/generate.h"

#include <math.h>

static void assert_reads_back(enum scalar scalar, uint64_t bits)
{
    char text[SCALAR_TEXT_BYTES];
    struct field field = FIELD("", scalar, 0);
    uint64_t back = 0;
    struct error error;
    if (isnan(scalar_value(scalar, bits)))
        return;
    if (!field_assign_text(&field, (unsigned char *)&back, scalar_format(scalar, bits, text),
                           &error))
        fail_msg("%s", error.message);
    assert_int_equal(back, bits);
}

static void printed_numbers_read_back(void **state)
{
    (void)state;
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits += 3) {
        assert_reads_back(SCALAR_F16, bits);
        assert_reads_back(SCALAR_BF16, bits);
        assert_reads_back(SCALAR_F32, (uint32_t)(bits * 0x9e3779b1));
        assert_reads_back(SCALAR_F64, bits * 0x9e3779b97f4a7c15);
        assert_reads_back(SCALAR_I64, bits * 0x9e3779b97f4a7c15);
    }
    char text[SCALAR_TEXT_BYTES];
    assert_string_equal(scalar_format(SCALAR_F32, 0x3dcccccd, text), "0.1");
    assert_string_equal(scalar_format(SCALAR_F16, 0x3555, text), "0.3333");
    assert_string_equal(scalar_format(SCALAR_I8, 0x80, text), "-128");
}

static void halves_round_to_nearest_even(void **state)
{
    (void)state;
    assert_int_equal(scalar_round(SCALAR_F16, 1), 0x3c00);
    assert_int_equal(scalar_round(SCALAR_F16, 2049), 0x6800);
    assert_int_equal(scalar_round(SCALAR_F16, 2051), 0x6802);
    assert_int_equal(scalar_round(SCALAR_F16, 65519), 0x7bff);
    assert_int_equal(scalar_round(SCALAR_F16, -65520), 0xfc00);
    assert_int_equal(scalar_round(SCALAR_F16, 0x1p-25), 0);
    assert_int_equal(scalar_round(SCALAR_F16, 0x1.8p-24), 2);
    assert_int_equal(scalar_round(SCALAR_BF16, 3.140625), 0x4049);
    assert_int_equal(scalar_round(SCALAR_BF16, 1e300), 0x7f80);
}

static void bit_fields_keep_their_neighbours(void **state)
{
    (void)state;
    struct field field = {.name = "low", .scalar = SCALAR_I32, .bit_offset = 6, .bit_size = 4};
    unsigned char bytes[4] = {0x3f, 0xfc};
    struct error error;
    assert_true(field_assign(&field, bytes, -8, &error));
    assert_memory_equal(bytes, "\x3f\xfe", 2);
    assert_true(scalar_value(SCALAR_I32, field_load(&field, bytes)) == -8);
    assert_false(field_assign(&field, bytes, 8, &error));
    assert_contains(error.message, "does not fit the 4 bits of 'low'");
}

static void random_numbers_fill_their_range(void **state)
{
    (void)state;
    static const enum scalar types[] = {SCALAR_I8, SCALAR_I64, SCALAR_F16, SCALAR_F32, SCALAR_F64};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct array array;
        unsigned counts[5] = {0};
        assert_true(array_create(&array, OF(types[i]), 5000, NULL));
        assert_true(generate_random(&array, 7, &(struct random_range){-2, 3}, NULL));
        for (size_t k = 0; k < array.count; k++) {
            uint64_t bits = field_load(array.layout.fields, array_element(&array, k));
            long double value = scalar_value(types[i], bits);
            assert_true(value >= -2 && value < 3);
            counts[(int)floorl(value) + 2]++;
        }
        for (size_t k = 0; k < COUNT_OF(counts); k++)
            assert_in_range(counts[k], 880, 1120);
        array_free(&array);
    }
}

/* "pass", or the mismatches and the flags that would pass. */
static const char *verdict(const struct layout *layout, const char *actual, const char *expected,
                           struct tolerance tolerance)
{
    struct array a = array_of(layout, actual), e = array_of(layout, expected);
    struct comparison comparison;
    struct text text = {0};
    if (compare_arrays(&a, &e, &tolerance, UNWRITTEN_DIFFERS, &comparison)) {
        text_add(&text, "pass");
    } else {
        compare_list(&comparison, "a", &a, &e, "not", &text);
        compare_suggest(&comparison, &text);
    }
    const char *kept = formatted("%s", text_string(&text));
    text_free(&text);
    array_free(&a);
    array_free(&e);
    return kept;
}

static void tolerances_have_numpys_meaning(void **state)
{
    (void)state;
    const struct layout *f32 = OF(SCALAR_F32);
    const struct tolerance exact = {0};
    assert_string_equal(verdict(f32, "nan 0 inf", "nan -0.0 inf", exact), "pass");
    assert_string_equal(verdict(f32, "1 1.0000002", "1 1", exact),
                        "  a[1] = 1.0000002, not 1\n--atol 2.4e-07, --rtol 2.4e-07 or --ulp 2");
    assert_string_equal(verdict(f32, "1.0000002", "1", (struct tolerance){.ulp = 2}), "pass");
    assert_lacks(verdict(f32, "1.0000002", "1", (struct tolerance){.ulp = 1}), "pass");
    assert_string_equal(verdict(f32, "1", "2", (struct tolerance){.rtol = 0.5}), "pass");
    assert_lacks(verdict(f32, "2", "1", (struct tolerance){.rtol = 0.5}), "pass");
    assert_string_equal(verdict(f32, "2", "1", (struct tolerance){0.5, 0.5, 0}), "pass");
    assert_string_equal(verdict(f32, "nan", "1", (struct tolerance){1e30, 1e30, UINT64_MAX}),
                        "  a[0] = nan, not 1\n");
    assert_string_equal(
        verdict(OF(SCALAR_I64), "9007199254740993", "9007199254740992", exact),
        "  a[0] = 9007199254740993, not 9007199254740992\n--atol 1 or --rtol 1.2e-16");
    assert_contains(verdict(FLOAT2, "1 2 3 4", "1 2 3 0", exact), "a[1].y = 4, not 0\n--atol 4 or");
}

static void padding_and_unwritten_values(void **state)
{
    (void)state;
    struct array a = array_of(PADDED, "1 2"), e = array_of(PADDED, "1 2");
    struct comparison comparison;
    const struct tolerance exact = {0};
    a.bytes[3] = 0xaa;
    assert_true(compare_arrays(&a, &e, &exact, UNWRITTEN_DIFFERS, &comparison));
    assert_true(array_forget(&a, NULL));
    array_mark_field(&a, 0, &a.layout.fields[0]);
    assert_string_equal(shown(&a), "{tag=1, weight=?}");
    assert_false(compare_arrays(&a, &e, &exact, UNWRITTEN_DIFFERS, &comparison));
    assert_true(compare_arrays(&a, &e, &exact, UNWRITTEN_SKIPPED, &comparison));
    assert_int_equal(comparison.skipped_count, 1);
    array_free(&a);
    array_free(&e);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_numbers_read_back),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(bit_fields_keep_their_neighbours),
        cmocka_unit_test(random_numbers_fill_their_range),
        cmocka_unit_test(tolerances_have_numpys_meaning),
        cmocka_unit_test(padding_and_unwritten_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
