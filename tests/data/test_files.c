/* The binary formats, and saving in every format. */
#include "data/fixtures.h"
#include "data/mat.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *npy_file(int version, const char *type, const char *order, const char *shape,
                            const char *data, size_t size)
{
    const char *header =
        formatted("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", type, order, shape);
    size_t length = strlen(header);
    struct text text = {0};
    text_add(&text, "\x93NUMPY");
    text_add_bytes(&text, (char[]){(char)version, 0}, 2);
    text_add_bytes(&text, &length, version == 1 ? 2 : 4);
    text_add(&text, header);
    text_add_bytes(&text, data, size);
    const char *path = scratch_bytes("array.npy", text.data, text.length);
    text_free(&text);
    return path;
}

#define NPY(type, shape, data) npy_file(1, type, "False", shape, data, sizeof(data) - 1)

static void npy_of_any_version_order_and_type(void **state)
{
    (void)state;
    const struct layout *f32 = OF(SCALAR_F32);
    for (int version = 1; version <= 3; version++)
        assert_string_equal(loaded(npy_file(version, "'|i1'", "False", "(2,)", "\xff\2", 2), f32),
                            "-1 2");
    assert_string_equal(loaded(NPY("'>i2'", "(2L,)", "\1\0\xff\xfe"), f32), "256 -2");
    assert_string_equal(loaded(NPY("'>f8'", "()", "\x3f\xf8\0\0\0\0\0\0"), f32), "1.5");
    assert_string_equal(loaded(NPY("'<f2'", "(1,)", "\0\xc1"), f32), "-2.5");
    assert_string_equal(loaded(NPY("'|b1'", "(2,)", "\1\0"), f32), "1 0");
    assert_string_equal(loaded(NPY("'<f4'", "(0, 3)", ""), f32), "");
    assert_string_equal(loaded(NPY("'|V2'", "(1,)", "\xc0\x3f"), OF(SCALAR_BF16)), "1.5");
    assert_string_equal(loaded(NPY("'<c8'", "(1,)", "\0\0\x80\x3f\0\0\0\x40"), FLOAT2),
                        "{x=1, y=2}");
    assert_string_equal(
        loaded(npy_file(1, "'|u1'", "True", "(2, 3, 2)", "\0\6\2\10\4\12\1\7\3\11\5\13", 12), f32),
        "0 1 2 3 4 5 6 7 8 9 10 11");
    assert_string_equal(
        loaded(NPY("[('weight', '|u1'), ('', '|V1'), ('tag', '>i2')]", "(1,)", "\7?\0\3"), PADDED),
        "{tag=3, weight=7}");
    assert_string_equal(loaded(NPY("[('p', [('q', '|u1', (2,))])]", "(1,)", "\1\2"), NULL),
                        "{p.q[0]=1, p.q[1]=2}");
}

static void npy_that_would_lose_or_invent_values(void **state)
{
    (void)state;
    const struct layout *u8 = OF(SCALAR_U8);
    assert_contains(loaded(NPY("'|i1'", "(2,)", "\1\xff"), u8), "element 1: -1 does not fit");
    assert_contains(loaded(NPY("'<f2'", "(1,)", "\0\x3e"), u8), "element 0: 1.5 does not fit");
    assert_contains(loaded(NPY("'<i4'", "(1,)", "\1\0\0\1"), OF(SCALAR_F32)), "would become");
    assert_contains(loaded(NPY("'<i4'", "(2,)", "\1\0\0\0"), u8), "cut short");
    assert_contains(loaded(NPY("'<i4'", "(4294967296, 4294967296)", ""), u8), "impossibly large");
    assert_contains(loaded(NPY("'|O'", "(1,)", "x"), u8), "Python objects");
    assert_contains(loaded(NPY("'<U1'", "(1,)", "x\0\0\0"), u8), "strings");
    assert_contains(loaded(NPY("'<c8'", "(1,)", "12345678"), u8), "complex numbers");
    assert_contains(loaded(NPY("'|u1'", "(2, 3)", "123456"), FLOAT2), "its rows have 3 numbers");
    assert_contains(loaded(scratch_file("text.npy", "1,2,3,4,5,6,7\n"), u8), "no .npy file");
    assert_contains(loaded(scratch_file("odd.bin", "12345"), FLOAT2), "no whole number of float2");
    assert_contains(loaded("data.xlsx", u8), "does not tell the format");
}

static void npy_records_go_by_name_or_are_refused(void **state)
{
    (void)state;
    assert_string_equal(loaded(NPY("[('Y', '|i1'), ((5, 'X'), '|i1')]", "(1,)", "\1\2"), FLOAT2),
                        "{x=2, y=1}");
    assert_contains(loaded(NPY("[('y', '|i1'), ('h', '|i1')]", "(1,)", "\1\2"), FLOAT2),
                    "column 1 is named 'y'");
    assert_contains(loaded(NPY("[('a', '|i1'), ('b', '|V1')]", "(1,)", "\1\2"), NULL),
                    "its member 'b' is raw bytes");
    assert_string_equal(loaded(NPY("[('\xe9', '|i1'), ('a', '|i1')]", "(1,)", "\1\2"), NULL),
                        "{\u00e9=1, a=2}");
    struct array array;
    assert_true(data_load(NPY("'|i1'", "(1,)", "\1\x93NUMPY"), NULL, &array, NULL));
    assert_contains(array.note, "more follows its first array");
    array_free(&array);
}

static void round_trip(const char *name, const struct layout *layout, const char *numbers)
{
    struct array array = array_of(layout, numbers);
    struct error error;
    if (!data_save(scratch_path(name), "x", &array, &error))
        fail_msg("%s", error.message);
    assert_string_equal(loaded(scratch_path(name), layout), shown(&array));
    array_free(&array);
}

static void round_trips(const char *name)
{
    round_trip(name, OF(SCALAR_F32), "0.1 -1e-45 3.4028235e38 nan -inf 123456792");
    round_trip(name, OF(SCALAR_F64), "0.1 5e-324 1.7976931348623157e308");
    round_trip(name, OF(SCALAR_U64), "18446744073709551615 0");
    round_trip(name, OF(SCALAR_BOOL), "1 0");
    round_trip(name, OF(SCALAR_F16), "0.333 65504");
    round_trip(name, OF(SCALAR_BF16), "0.333 1e38");
    round_trip(name, OF(SCALAR_E4M3), "0.4 -448 nan");
    round_trip(name, OF(SCALAR_E5M2), "0.4 57344 inf");
    round_trip(name, FLOAT2, "1 5 2 25 3 125");
    round_trip(name, PADDED, "-1 0.1 2 1e300");
}

static void what_is_saved_reads_back(void **state)
{
    (void)state;
    static const char *const names[] = {"a.npy", "a.csv", "a.tsv", "a.txt", "a b'\"é.BIN"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        round_trips(names[i]);
}

static void snapshots_remember_what_was_never_written(void **state)
{
    (void)state;
    struct array array = array_of(PADDED, "1 2 3 4");
    assert_true(array_forget(&array, NULL));
    array_mark_written(&array, 8, 16);
    assert_true(data_save_snapshot(scratch_path("part.npy"), &array, NULL));
    assert_string_equal(loaded(scratch_path("part.npy"), NULL),
                        "{tag=?, weight=2} {tag=3, weight=?}");
    array_free(&array);
}

static void assert_full_disk_is_harmless(const char *name)
{
    round_trip(name, OF(SCALAR_F32), "1 2");
    struct array large;
    assert_true(array_create(&large, OF(SCALAR_F32), 100000, NULL));
    struct rlimit usual, small;
    getrlimit(RLIMIT_FSIZE, &usual);
    small = (struct rlimit){100000, usual.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    struct error error;
    bool saved = data_save(scratch_path(name), "x", &large, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    array_free(&large);
    assert_false(saved);
    assert_contains(error.message, "cannot write");
    assert_string_equal(loaded(scratch_path(name), NULL), "1 2");
    assert_lacks(RUN("ls", "-A", scratch_path("")).out, ".tmp");
}

static void a_failed_save_leaves_the_old_file(void **state)
{
    (void)state;
    assert_full_disk_is_harmless("old.npy");
    assert_full_disk_is_harmless("old.csv");
}

static void a_killed_save_leaves_the_old_file(void **state)
{
    (void)state;
    const char *path = scratch_file("killed.csv", "1\n");
    pid_t child = fork();
    if (child == 0) {
        struct file_writer writer;
        if (file_begin(&writer, path, NULL) && fputs("2\n", writer.stream) >= 0 &&
            fflush(writer.stream) == 0)
            raise(SIGKILL);
        _exit(1);
    }
    int status, nameless = open(scratch_path(""), O_TMPFILE | O_WRONLY, 0600);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_string_equal(file_contents(path), "1\n");
    if (nameless >= 0 && close(nameless) == 0)
        assert_lacks(RUN("ls", "-A", scratch_path("")).out, ".tmp");
}

static void mat_files_keep_their_other_variables(void **state)
{
    (void)state;
    if (!mat_available(NULL))
        skip();
    round_trips("a.mat");
    round_trip("a.mat:second", OF(SCALAR_I16), "-7 8");
    assert_string_equal(loaded(scratch_path("a.mat:x"), PADDED),
                        "{tag=-1, weight=0.1} {tag=2, weight=1e+300}");
    assert_contains(loaded(scratch_path("a.mat"), NULL), "several variables (x, second)");
    assert_contains(loaded(scratch_path("a.mat:y"), NULL), "no variable 'y', only x, second");
    assert_full_disk_is_harmless("old.mat");
    size_t size;
    char *bytes = file_read(scratch_path("old.mat"), &size, NULL);
    assert_contains(loaded(scratch_bytes("cut.mat", bytes, size - 6), NULL), "cut short");
    free(bytes);
}

static void mat_files_of_octave(void **state)
{
    (void)state;
    if (!mat_available(NULL) || !have_program("octave-cli"))
        skip();
    round_trip("ours.mat", FLOAT2, "1 2 3 4 5 6");
    struct outcome octave =
        RUN("octave-cli", "-qfH", "--eval",
            formatted("cd('%s'); a = [1 2; 3 4]; b = int16([-1 2]); c = single(1+2i); s = 'text';"
                      "save -v6 v5.mat a b c s; save -v7 v7.mat a b c s; save text.mat a;"
                      "load ours.mat; printf('%%s %%s', class(x), mat2str(x))",
                      scratch_path("")));
    assert_string_equal(octave.out, "single [1 3 5;2 4 6]");
    for (int version = 5; version <= 7; version += 2) {
        const char *path = scratch_path(formatted("v%d.mat", version));
        round_trip(formatted("v%d.mat:added", version), OF(SCALAR_U8), "9");
        assert_string_equal(loaded(formatted("%s:a", path), OF(SCALAR_I32)), "1 3 2 4");
        assert_string_equal(loaded(formatted("%s:b", path), OF(SCALAR_F32)), "-1 2");
        assert_string_equal(loaded(formatted("%s:c", path), FLOAT2), "{x=1, y=2}");
        assert_contains(loaded(formatted("%s:s", path), NULL), "no full numeric array");
    }
    assert_contains(loaded(scratch_path("text.mat"), NULL), "save -v7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(npy_of_any_version_order_and_type),
        cmocka_unit_test(npy_that_would_lose_or_invent_values),
        cmocka_unit_test(npy_records_go_by_name_or_are_refused),
        cmocka_unit_test(what_is_saved_reads_back),
        cmocka_unit_test(snapshots_remember_what_was_never_written),
        cmocka_unit_test(a_failed_save_leaves_the_old_file),
        cmocka_unit_test(a_killed_save_leaves_the_old_file),
        cmocka_unit_test(mat_files_keep_their_other_variables),
        cmocka_unit_test(mat_files_of_octave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
