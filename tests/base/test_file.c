#include "support/support.h"

#include "base/file.h"
#include "base/words.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void old_file_stays_until_the_commit(void **state)
{
    (void)state;
    assert_int_equal(mkdir(scratch_path("folder"), 0700), 0);
    const char *const path = scratch_file("folder/kept", "old");
    assert_int_equal(chmod(path, 0640), 0);
    struct file_writer writer;
    assert_true(file_begin(&writer, path, NULL));
    fputs("new", writer.stream);
    fflush(writer.stream);
    assert_string_equal(file_contents(path), "old");
    file_abandon(&writer);
    assert_string_equal(file_contents(path), "old");
    assert_true(file_write(path, "new", 3, NULL));
    assert_string_equal(file_contents(path), "new");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
    assert_string_equal(RUN("ls", "-A", scratch_path("folder")).out, "kept\n");
}

static void a_link_is_followed(void **state)
{
    (void)state;
    const char *const target = scratch_file("target", "old");
    assert_int_equal(symlink(target, scratch_path("link")), 0);
    assert_true(file_write(scratch_path("link"), "new", 3, NULL));
    assert_string_equal(file_contents(target), "new");
}

static void failures_name_the_file_and_the_cause(void **state)
{
    (void)state;
    struct error error;
    assert_false(file_write("/dev/full", "x", 1, &error));
    assert_string_equal(error.message, "cannot write /dev/full: No space left on device");
    assert_false(file_check_writable(scratch_path("none/x"), &error));
    assert_contains(error.message, "none/x: No such file or directory");
    assert_false(file_check_writable(scratch_path(""), &error));
    assert_contains(error.message, "Is a directory");
    assert_null(file_read(scratch_path(""), NULL, &error));
    assert_contains(error.message, "Is a directory");
}

static void a_long_file_is_read_whole(void **state)
{
    (void)state;
    const char *const contents = formatted("%*s", 1 << 17, "end");
    size_t size = 0;
    char *const read = file_read(scratch_file("long", contents), &size, NULL);
    assert_int_equal(size, 1 << 17);
    assert_string_equal(read, contents);
    free(read);
}

static void quoted_words_split_again(void **state)
{
    (void)state;
    static const char *const samples[] = {"plain", "", "two words", "it's", "\"$x\\", "#1", "é\n"};
    const size_t count = sizeof samples / sizeof *samples;
    struct text line = {0};
    for (size_t i = 0; i < count; i++)
        words_quote(&line, samples[i]);
    struct words words = {0};
    assert_true(words_split(&words, line.data, NULL));
    assert_int_equal(words.count, count);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(words.items[i], samples[i]);
    assert_string_equal(RUN("sh", "-c", formatted("printf '%%s|' %s", line.data)).out,
                        "plain||two words|it's|\"$x\\|#1|é\n|");
    assert_false(words_split(&words, "a 'b", NULL));
    words_free(&words);
    text_free(&line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_file_stays_until_the_commit),
        cmocka_unit_test(a_link_is_followed),
        cmocka_unit_test(failures_name_the_file_and_the_cause),
        cmocka_unit_test(a_long_file_is_read_whole),
        cmocka_unit_test(quoted_words_split_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
