/* Text files as people save them. */
#include "data/fixtures.h"

static const char *read_as(const char *text, const struct layout *layout)
{
    return loaded(scratch_file("table.csv", text), layout);
}

static void spellings_give_one_buffer(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        "1.5,2\n-3,4.25\n",
        "1.5, 2, -3, 4.25",
        "1.5,2,-3,\n4.25,\n",
        "1.5\n2\n-3\n4.25",
        "1.5 2\n-3 4.25\n",
        "1.5\t2\n-3\t4.25\n",
        "```\n\uff11\uff0e5\n2\n-3\n4.25\n```\n",
        "1.5|2\n-3|4.25\n",
        "1.5;2\n-3;4.25\n",
        "1,5;2\n-3;4,25\n",
        "1,5\t2\n-3\t4,25\n",
        "1,5 2 -3 4,25\n",
        "\"1,5\",\"2\"\n\"-3\",\"4,25\"\n",
        "# decimal=,\n1,5\n2\n-3\n4,25\n",
        "sep=;\n1,5;2\n-3;4,25\n",
        "\ufeff1.5,2\r\n-3,4.25\r\n",
        "1.5,2\r-3,4.25\r\x1a",
        "x,y\n1.5,2\n-3,4.25\n",
        "x,y\n1.5,2\nx,y\n-3,4.25\n",
        "Results of run 3,\n,\n\"time [s]\",\"L\xe4nge\"\n1.5,2\n\n-3,4.25\n,\n",
        "Measured on 3 cards\nx y\n1.5 2\n-3 4.25\n",
        "# made by hand\n1.5,2 # first\n% second\n-3,4.25 // last\n",
        ",1.5,2,\n,-3,4.25,\n",
        ",x,y\n0,1.5,2\n1,-3,4.25\n",
        ",0,1\n0,1.5,2\n1,-3,4.25\n",
        "\"\",\"V1\",\"V2\"\n\"1\",1.5,2\n\"2\",-3,4.25\n",
        "\"V1\" \"V2\"\n\"1\" 1.5 2\n\"2\" -3 4.25\n",
        "     a     b\n0  1.5  2.00\n1 -3.0  4.25\n",
        " 0 1\n0 1.5 2\n1 -3 4.25\n",
        "Unnamed: 0,a,b\n0,1.5,2\n1,-3,4.25\n",
        "+1.5,\u00a02\n\u22123,4.25\n",
        "1.5D0 2D+00\n-3.d0 0.425D1\n",
        "1.500000000000000000e+00 2.000000000000000000e+00\n-3.0e+00 4.25e+00\n",
        "[[ 1.5   2.  ]\n [-3.    4.25]]\n",
        "array([ 1.5 ,  2.  , -3.  ,\n        4.25], dtype=float32)\n",
        "[np.float32(1.5), np.float32(2.0), np.float32(-3.0), np.float32(4.25)]",
        "x = [1.5 2; -3 4.25];\n",
        "out = {1.5, 2, -3,\n  4.25}\n",
        "   1.5000000e+00   2.0000000e+00\n  -3.0000000e+00   4.2500000e+00\n",
        "x =\n\n 1.0e+02 *\n Columns 1 through 3\n 0.0150 0.0200 -0.0300\n Column 4\n 0.0425\n",
        "# name: x\n# type: matrix\n# ndims: 2\n 4 1\n 1.5\n 2\n -3\n 4.25\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcmp(read_as(spellings[i], OF(SCALAR_F32)), "1.5 2 -3 4.25") != 0)
            fail_msg("%s\ngave %s", spellings[i], read_as(spellings[i], OF(SCALAR_F32)));
    assert_string_equal(loaded(scratch_bytes("wide.txt",
                                             "\xff\xfe"
                                             "1\0\t\0"
                                             "2\0",
                                             8),
                               NULL),
                        "1 2");
}

static void thousands_are_grouped_only_when_certain(void **state)
{
    (void)state;
    assert_string_equal(read_as("\"1,234.5\",\"2,000\"\n", OF(SCALAR_F64)), "1234.5 2000");
    assert_string_equal(read_as("1.234,5;2.000\n", OF(SCALAR_F64)), "1234.5 2000");
    assert_string_equal(read_as("1\u202f234,5;1'000\n", OF(SCALAR_F64)), "1234.5 1000");
    assert_string_equal(read_as("1,234\n5,678\n", OF(SCALAR_I32)), "1 234 5 678");
    assert_string_equal(read_as("# decimal=.\n1.234;2.500\n", OF(SCALAR_F64)), "1.234 2.5");
}

static void doubtful_files_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1,5\n2\n3,25\n", "line 1: 1,5 is ambiguous"},
        {"value\n1,5\n2,5\n", "line 2: 1,5 is ambiguous"},
        {"1,05\n2,50\n", "line 1: 1,05 is ambiguous"},
        {"7;1.234\n", "line 1: 1.234 is ambiguous"},
        {"7\t8\n9\t1,234\n", "line 2: 1,234 is ambiguous"},
        {"1.5;2\n3,5;4\n", "line 1 has 1.5, but line 2 has 3,5"},
        {"1,2,3\n4,,6\n", "line 2: a cell is empty"},
        {"1\t2\t3\n\t5\t6\n", "line 2: a cell is empty"},
        {"1,2,3\n4,5,\n7,8,9\n", "line 2 has 2 numbers, but line 1 has 3"},
        {"1,2,3\n4,5\n7,8,9\n", "line 2 has 2 numbers, but line 1 has 3"},
        {"1,2,x3\n4,5,6\n", "line 1: 'x3' is not a number"},
        {"1O\n2\n", "line 1: '1O' is not a number"},
        {"NA\n2\n", "line 1: 'NA' is not a number; fill in"},
        {"1\n#N/A\n2\n", "line 2: '#N/A' is not a number"},
        {"1\n2\nTotal\n", "line 3: 'Total' is not a number"},
        {"(5)\n2\n", "line 1: '(5)' is not a number"},
        {"1\n5 %\n", "line 2: '%' is not a number"},
        {"a,b\nx,1\ny,2\n", "line 2: 'x' is not a number"},
        {"[0 1 ... 9]", "line 1: '...' is not a number: values were left out"},
        {"Columns 1 through 2\n1 2\n4 5\nColumn 3\n3\n6\n", "groups of columns"},
        {"# name: a\n# type: scalar\n1\n# name: b\n# type: scalar\n2\n",
         "line 4: a second variable"},
        {"# name: a\n# type: double_range\n1 5 1\n", "line 2: Octave did not list"},
        {"1\n1e39\n", "line 2: 1e39 does not fit float"},
        {"1\n1e-50\n", "line 2: 1e-50 does not fit float: it would become 0"},
        {"16777217\n", "line 1: 16777217 does not fit float: it would become 16777216"},
        {"x,y\n1,\n2,\n", "line 2: a cell is empty"},
        {"1\n\"\"\n2\n", "line 2 has 0 numbers"},
        {"x\n\"\"\n2\n", "line 2: a cell is empty"},
        {"about 1.5\n2\n", "line 1: 'about 1.5' is not a number"},
        {",a,b\n7,1,2\n3,3,4\n", "line 1: the first column has no heading"},
        {",0,1\n7,1,2\n3,3,4\n", "line 1: the first column has no heading"},
        {"# nothing\n", "it has no numbers"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(read_as(cases[i][0], OF(SCALAR_F32)), cases[i][1]);
    assert_contains(read_as("1\n2.5\n", OF(SCALAR_I32)), "line 2: 2.5 does not fit int");
    assert_contains(read_as("255\n256\n", OF(SCALAR_U8)), "line 2: 256 does not fit unsigned char");
    assert_contains(loaded(scratch_bytes("binary.csv", "1\0002", 3), NULL), "it is not text");
}

static void rows_fill_structs(void **state)
{
    (void)state;
    assert_string_equal(read_as("1,2\n3,4\n", FLOAT2), "{x=1, y=2} {x=3, y=4}");
    assert_string_equal(read_as("y,x\n1,2\n3,4\n", FLOAT2), "{x=2, y=1} {x=4, y=3}");
    assert_string_equal(read_as("-1 0.1\n", PADDED), "{tag=-1, weight=0.1}");
    assert_contains(read_as("1,2,3\n4,5,6\n", FLOAT2), "its rows have 3 numbers");
    assert_contains(read_as("1,2,3\n", FLOAT2), "3 numbers cannot fill whole elements of float2");
}

static void named_columns_go_to_their_members(void **state)
{
    (void)state;
    static const char *const swapped[] = {
        "Y,X\n",         "# y,x\n", "# y x\n",       "% y x\n# in metres\n",
        "y,x\nm,m\n",    "vy,vx\n", "pos.y,pos.x\n", "p[1],p[0]\n",
        "Y (m),X [m]\n", "y1,x1\n", "Run A\ny,x\n"};
    for (size_t i = 0; i < COUNT_OF(swapped); i++)
        assert_string_equal(read_as(formatted("%s1,2\n3,4\n", swapped[i]), FLOAT2),
                            "{x=2, y=1} {x=4, y=3}");
    static const char *const in_order[] = {"a,b\n", "day,date\n", "x,height\n", "# y values\n"};
    for (size_t i = 0; i < COUNT_OF(in_order); i++)
        assert_string_equal(read_as(formatted("%s1,2\n3,4\n", in_order[i]), FLOAT2),
                            "{x=1, y=2} {x=3, y=4}");
    assert_string_equal(read_as(",y,x\n0,1,2\n", FLOAT2), "{x=2, y=1}");
    assert_contains(read_as("weight,kind\n1,2\n", PADDED), "line 1: column 1 is named 'weight'");
    assert_contains(read_as("y,x,y,x\n1,2,3,4\n", FLOAT2), "line 1: column 1 is named 'y'");
    assert_contains(read_as("# x y\n1 2\n# y x\n3 4\n", FLOAT2), "lines 1 and 3 name the columns");
}

static const char *note_on(const char *text, const char *column)
{
    struct array array;
    assert_true(
        data_load(formatted("%s%s", scratch_file("table.csv", text), column), NULL, &array, NULL));
    const char *note = array.note;
    array_free(&array);
    return note;
}

static void a_note_says_what_was_read_and_skipped(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"0,1,2\n3,4,5\n9,9,1\n", "", "read 3 rows of 3 columns, with no header row"},
        {"0\n1\n0\n", "", "read 3 rows of 1 column, with no header row"},
        {"id,v\n0,1.5\n", "", "read 1 row of 2 columns; skipped the header 'id,v' (line 1)"},
        {"about 10\n20\n", "", "read 1 row of 1 column; skipped the header 'about 10' (line 1)"},
        {"Run A\n# m\n,x\n0,7\n1,8\n", "",
         "read 2 rows of 1 column; skipped 1 title line, the header ',x' (line 3), 1 comment line "
         "and the index column"},
        {"x,y\n1,2\nx,y\n3,4\n", ":y",
         "read 2 rows of column 2; skipped the header 'x,y' (line 1) and 1 repeated header"},
        {",1,2\n,3,4\n", "",
         "read 2 rows of 2 columns, with no header row; skipped 1 empty column"},
        {"[1 2\n 3]\n", "", "read 3 numbers, with no header row"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(note_on(cases[i][0], cases[i][1]), cases[i][2]);
}

static const char *read_column(const char *text, const char *column)
{
    return loaded(formatted("%s:%s", scratch_file("table.csv", text), column), OF(SCALAR_F32));
}

static void a_column_is_chosen_by_heading_or_number(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"id,v\n0,1.5\n1,2\n", "v"},
        {"id,v\n0,1.5\n1,2\n", "2"},
        {"id,v\n0,1.5\n1,2\n", "=v"},
        {"0,1.5\n1,2\n", "#2"},
        {"id;v\r\n0;1,5\r\n1;2\r\n", "v"},
        {"Run A\nt,v\ns,m\n0,1.5\n1,2\n", "v"},
        {"# t v\n0 1.5\n1 2\n", "v"},
        {"t,v: m/s\n0,1.5\n1,2\n", "v: m/s"},
        {"t,a.csv\n0,1.5\n1,2\n", "a.csv"},
        {"400,500\n0,1.5\n1,2\n", "500"},
        {"t,500\n0,1.5\n1,2\n", "500"},
        {"0\n1.5\n2\n", "=0"},
        {"0,1\n0,1.5\n0,2\n", "=1"},
        {",0,1\n7,1.5,0\n3,2,0\n", "0"},
        {"\"a\" \"v\"\n\"1\" 0 1.5\n\"2\" 0 2\n", "v"},
        {"     a     v\n0  7  1.5\n1  7  2\n", "v"},
        {"v,w\n1.5,\n2,NA\n", "v"},
        {"Towns,,\nname,day,v\n\"Rome, GA\",2024-01-02,1.5\nOslo,2024-01-03,2\n", "v"},
        {"name\tv\nNew York\t1.5\nOslo\t2\n", "v"},
        {"Rome;1,5\nOslo;2\n", "2"},
        {"a,b,c,v\nx,y,z,1.5\n,,,2\n", "v"},
        {"remark,v\n,1.5\nlate,2\n", "v"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (strcmp(read_column(cases[i][0], cases[i][1]), "1.5 2") != 0)
            fail_msg("%s\ngave %s", cases[i][0], read_column(cases[i][0], cases[i][1]));
}

static void a_doubtful_column_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"id,v\n0,1\n", "V", "no column has the heading 'V'; its columns are #1 'id', #2 'v'"},
        {"id,v\n0,1\n", "0", "it has no column 0; its columns are #1 'id', #2 'v'"},
        {"id,v\n0,1\n", "#3", "it has no column 3"},
        {"id,v\n0,1\n", "", "must follow the colon"},
        {"5,6\n", "v", "its columns are #1 to #2"},
        {"v,v\n0,1\n", "v", "so write :#1 or :#2"},
        {"0\n1\n0\n", "0", ":0 is ambiguous: write :=0 for the column under that heading, or :#1"},
        {"0,1,2\n3,4,5\n", "2", ":2 is ambiguous: write :=2"},
        {",0,1\n0,4,5\n", "1", ":1 is ambiguous: write :=1"},
        {"a,v\n1,2\nTotal,2\n", "v", "line 3: 'Total' is not a number"},
        {"a,v\n1,\n2,3\n", "v", "line 2: a cell is empty"},
        {"a,v,w\n1,2,3\n2,3\n", "v", "line 3 has 2 cells, but line 2 has 3"},
        {"a,v\nx,2\nRome, GA,1\ny,3\nz,4\n", "v", "line 3 has 3 cells"},
        {"a,v\nx,NA\ny,2\nz,3\n", "v", "line 2"},
        {"[[1 2]\n [3 4]]\n", "#1", "no columns to choose from"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(read_column(cases[i][0], cases[i][1]), cases[i][2]);
    assert_contains(read_as("name,v\nRome,1\nOslo,2\n", NULL), "write FILE:COLUMN");
    assert_contains(loaded(formatted("%s:1", scratch_file("a.bin", "abcd")), NULL),
                    "only in a .csv");
    assert_false(data_check_destination(formatted("%s:v", scratch_path("out.csv")), NULL));
}

static void a_name_with_a_colon_still_opens(void **state)
{
    (void)state;
    scratch_file("run.csv", "b.csv\n9\n");
    const char *path = scratch_file("run.csv:b.csv", "u,v\n1,2\n");
    assert_string_equal(loaded(path, NULL), "1 2");
    path = scratch_file("12:30.csv", "u,v\n1,2\n");
    assert_string_equal(loaded(path, NULL), "1 2");
    const struct outcome outcome =
        CUEMU("diff", formatted("%s:v", path), scratch_file("two.txt", "2\n"));
    assert_status(outcome, 0);
    assert_contains(outcome.err,
                    formatted("cuemu: note: %s:v: read 1 row of column 2; skipped", path));
}

static void text_keeps_its_own_type(void **state)
{
    (void)state;
    assert_string_equal(read_as("9007199254740993 -1", NULL), "9007199254740993 -1");
    assert_string_equal(read_as("18446744073709551615", NULL), "18446744073709551615");
    assert_string_equal(read_as("1 0.1 NaN -Inf", NULL), "1 0.1 nan -inf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_give_one_buffer),
        cmocka_unit_test(thousands_are_grouped_only_when_certain),
        cmocka_unit_test(doubtful_files_are_refused_with_their_line),
        cmocka_unit_test(rows_fill_structs),
        cmocka_unit_test(named_columns_go_to_their_members),
        cmocka_unit_test(a_note_says_what_was_read_and_skipped),
        cmocka_unit_test(a_column_is_chosen_by_heading_or_number),
        cmocka_unit_test(a_doubtful_column_is_refused),
        cmocka_unit_test(a_name_with_a_colon_still_opens),
        cmocka_unit_test(text_keeps_its_own_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
