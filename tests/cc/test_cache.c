/* The build cache: reused while nothing changes, never stale, private, and safe to share. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/process.h"
#include "cc/cache.h"
#include "support/support.h"

static const char *use_cache(const char *name)
{
    assert_int_equal(setenv("XDG_CACHE_HOME", scratch_path(name), 1), 0);
    return formatted("%s/cuemu", scratch_path(name));
}

static const char *built(struct cache_request request)
{
    struct error error;
    char *path = cache_build(&request, &error);
    const char *result = formatted("%s", path ? path : error.message);
    free(path);
    return result;
}

static struct stat status_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        fail_msg("no file: %s", path);
    return status;
}

static const char *program_file(void)
{
    return scratch_file("main.c", "#include \"value.h\"\nint main(void) { return VALUE; }\n");
}

static void a_build_is_reused_until_anything_changes(void **state)
{
    (void)state;
    use_cache("fresh");
    assert_int_equal(mkdir(scratch_path("far"), S_IRWXU), 0);
    scratch_file("far/value.h", "#ifndef VALUE\n#define VALUE 3\n#endif\n");
    const char *flags[] = {"-I", scratch_path("far"), "-DVALUE=4"};
    struct cache_request request = {
        .source = program_file(), .product = CACHE_PROGRAM, .flags = flags, .flag_count = 2};
    const char *first = built(request);
    assert_status(RUN(first), 3);
    ino_t file = status_of(first).st_ino;
    assert_int_equal(status_of(built(request)).st_ino, file);

    request.flag_count = 3;
    assert_status(RUN(built(request)), 4);
    request.flag_count = 2;
    scratch_file("far/value.h", "#ifndef VALUE\n#define VALUE 5\n#endif\n");
    assert_status(RUN(built(request)), 5);
    const char *nearer = scratch_file("value.h", "#define VALUE 6\n");
    assert_status(RUN(built(request)), 6);
    assert_int_equal(unlink(nearer), 0);
    assert_status(RUN(built(request)), 5);
}

static void the_cache_is_private(void **state)
{
    (void)state;
    const char *cache = use_cache("private");
    scratch_file("value.h", "#define VALUE 0\n");
    struct cache_request request = {.source = program_file(), .product = CACHE_PROGRAM};
    status_of(built(request));
    assert_int_equal(status_of(cache).st_mode & ACCESSPERMS, S_IRWXU);
    assert_int_equal(chmod(cache, ACCESSPERMS), 0);
    assert_contains(built(request), "others can write");
}

static void runs_at_the_same_time_share_one_entry(void **state)
{
    (void)state;
    const char *cache = use_cache("shared");
    scratch_file("value.h", "#define VALUE 7\n");
    struct words command = {0};
    struct text messages = {0};
    struct process runs[3];
    WORDS_ADD(&command, build_path("bin/cuemu"), "run", program_file());
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        runs[i] = (struct process){.command = &command, .err = &messages};
        assert_true(process_start(&runs[i], NULL));
    }
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_true(process_wait(&runs[i], NULL));
        assert_int_equal(runs[i].status, 7);
    }
    assert_string_equal(RUN("find", cache, "-mindepth", "1", "-printf", "%y").out, "f");
    words_free(&command);
    text_free(&messages);
}

static void a_kernel_template_is_instantiated_on_request(void **state)
{
    (void)state;
    use_cache("templates");
    const char *source = scratch_file("scale.cu", "template <int A, int B> __global__ void scale()"
                                                  "{ printf(\"%d\", A * B); }\n"
                                                  "void absent();\nint main() { absent(); }\n");
    const char *library =
        built((struct cache_request){.source = source, .instantiate = "scale<8, 32>"});
    struct outcome ran = CUEMU("run", library, "--grid", "1", "--block", "1");
    assert_status(ran, 0);
    assert_string_equal(ran.out, "256");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_build_is_reused_until_anything_changes),
        cmocka_unit_test(the_cache_is_private),
        cmocka_unit_test(runs_at_the_same_time_share_one_entry),
        cmocka_unit_test(a_kernel_template_is_instantiated_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
