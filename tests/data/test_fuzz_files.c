/* A damaged file is refused with a message, or gives an array that survives being saved. */
#include "data/compare.h"
#include "data/fixtures.h"
#include "data/mutate.h"
#include "data/npy.h"
#include "data/table.h"

static char *npy_bytes(const struct array *array, size_t *size)
{
    char *bytes;
    FILE *stream = open_memstream(&bytes, size);
    npy_write(stream, array);
    npy_write_unwritten(stream, array);
    fclose(stream);
    return bytes;
}

static bool check_outcome(bool ok, struct array *array, const struct error *error)
{
    if (!ok) {
        assert_true(error->message[0] != '\0');
        assert_null(array->bytes);
        return false;
    }
    size_t size;
    char *bytes = npy_bytes(array, &size);
    struct array back;
    struct comparison comparison;
    struct error reason;
    /* The names of a damaged file's own fields may be anything. */
    if (strcmp(array->layout.name, "record") != 0) {
        if (!npy_read(bytes, size, &array->layout, &back, &reason))
            fail_msg("%s", reason.message);
        assert_true(
            compare_arrays(array, &back, &(struct tolerance){0}, UNWRITTEN_DIFFERS, &comparison));
        array_free(&back);
    }
    free(bytes);
    array_free(array);
    return true;
}

static void damaged_tables(void **state)
{
    (void)state;
    static const char *const samples[] = {
        "title\nx,y\n1,2.5\n-3,4e2 # note\n",
        "sep=;\n\"1,5\";2\r\n1.234,5;nan\r\n",
        ",0,1\n0,1,2\n1,3,4\n",
        "# p[1] p[0]\nVy (m),vx [s]\n0,1\n2,3\n",
        "x = array([[1., 2.],\n [3., 4.]], dtype=int8)",
        "1.0e+02 *\nColumns 1 through 2\n1 2\nColumn 3\n3\t4\n",
        "# name: a\n# type: matrix\n# ndims: 2\n 2 1\n1\n2\n",
    };
    static const char *const tokens[] = {",",
                                         ";",
                                         "\t",
                                         " ",
                                         "\n",
                                         "\r",
                                         "\"",
                                         "'",
                                         ".",
                                         "[",
                                         "]",
                                         "(",
                                         "=",
                                         "#",
                                         "%",
                                         "-",
                                         "000",
                                         "e9",
                                         "D",
                                         "\u00a0",
                                         "|",
                                         "\xff\xfe",
                                         "# decimal=,\n",
                                         "sep=,\n"};
    const struct layout *layouts[] = {NULL, OF(SCALAR_F32), OF(SCALAR_I16), FLOAT2, PADDED};
    const char *const columns[] = {NULL, NULL, NULL, "x", "#2", "1", "=0"};
    uint64_t random = 1;
    unsigned long rounds = fuzz_rounds(20000), accepted = 0;
    for (unsigned long round = 0; round < rounds; round++) {
        const char *sample = samples[round % COUNT_OF(samples)];
        size_t size = strlen(sample);
        char *bytes = fuzz_mutate(&random, sample, &size, tokens, COUNT_OF(tokens));
        struct array array;
        struct error error;
        error.message[0] = '\0';
        bool ok = table_read(bytes, size, columns[round % COUNT_OF(columns)],
                             layouts[round % COUNT_OF(layouts)], &array, &error);
        accepted += check_outcome(ok, &array, &error);
        free(bytes);
    }
    assert_in_range(accepted, rounds / 20, rounds - rounds / 20);
}

static void damaged_npy_files(void **state)
{
    (void)state;
    static const char *const tokens[] = {"'",   "(",    ")",           "[",       "]",  ",",
                                         "0",   "9",    "99999999999", ">",       "c",  "V",
                                         "f16", "True", ", (2,)",      "[('a', ", "\\", " "};
    const struct layout *layouts[] = {NULL, OF(SCALAR_F64), OF(SCALAR_BF16), FLOAT2, PADDED};
    struct array arrays[] = {array_of(OF(SCALAR_F32), "1 2 3 4"), array_of(FLOAT2, "1 2 3 4"),
                             array_of(PADDED, "1 2 3 4")};
    assert_true(array_forget(&arrays[2], NULL));
    uint64_t random = 2;
    unsigned long rounds = fuzz_rounds(20000), accepted = 0;
    for (unsigned long round = 0; round < rounds; round++) {
        size_t size;
        char *sample = npy_bytes(&arrays[round % COUNT_OF(arrays)], &size);
        char *bytes = fuzz_mutate(&random, sample, &size, tokens, COUNT_OF(tokens));
        struct array array;
        struct error error;
        error.message[0] = '\0';
        bool ok = npy_read(bytes, size, layouts[round % COUNT_OF(layouts)], &array, &error);
        accepted += check_outcome(ok, &array, &error);
        free(bytes);
        free(sample);
    }
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        array_free(&arrays[i]);
    assert_in_range(accepted, rounds / 50, rounds - rounds / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_tables),
        cmocka_unit_test(damaged_npy_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
