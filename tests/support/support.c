#include "support/support.h"

#include "base/alloc.h"
#include "base/text.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **kept;
static size_t kept_count;
static char *scratch;
static pid_t scratch_owner;

static const char *keep(char *string)
{
    *APPEND(kept, kept_count) = string;
    return string;
}

const char *formatted(const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    return keep(text_take(&text));
}

const char *replaced(const char *text, const char *old, const char *replacement)
{
    struct text result = {0};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        text_addf(&result, "%.*s%s", (int)(at - text), text, replacement);
    text_add(&result, text);
    return keep(text_take(&result));
}

const char *build_path(const char *name)
{
    const char *const build = getenv("CUEMU_BUILD");
    const char *const folder = keep(realpath(build ? build : "build", NULL));
    assert_non_null(folder);
    return formatted("%s/%s", folder, name);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch) {
        const char *const base = getenv("TMPDIR");
        scratch = alloc_format("%s/cuemu-test-XXXXXX", base ? base : "/tmp");
        assert_non_null(mkdtemp(scratch));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return formatted("%s/%s", scratch, name);
}

static void write_whole(const char *path, const char *contents)
{
    FILE *const file = fopen(path, "w");
    assert_non_null(file);
    fputs(contents, file);
    assert_int_equal(fclose(file), 0);
}

const char *scratch_file(const char *name, const char *contents)
{
    const char *const path = scratch_path(name);
    write_whole(path, contents);
    return path;
}

const char *file_contents(const char *path)
{
    FILE *const file = fopen(path, "r");
    if (!file) {
        fail_msg("cannot read %s", path);
        return "";
    }
    struct text text = {0};
    char chunk[4096];
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, file)) > 0;)
        text_add_bytes(&text, chunk, count);
    fclose(file);
    return keep(text_take(&text));
}

const char *recording_in(const char *path)
{
    return strchr(file_contents(path), '\n') + 1;
}

struct outcome run_program(const char *input, const char *const *argv)
{
    const char *const in = scratch_file(".stdin", input ? input : "");
    const char *const out = scratch_file(".stdout", "");
    const char *const err = scratch_file(".stderr", "");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY, 0);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return (struct outcome){127, "", formatted("%s: %s", argv[0], strerror(failure))};
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            file_contents(out), file_contents(err)};
}

bool have_program(const char *name)
{
    return RUN("sh", "-c", "command -v \"$0\"", name).status == 0;
}

int run_test_for_each_file(const char *pattern, glob_t *files, CMFixtureFunction setup,
                           CMUnitTestFunction test)
{
    if (glob(pattern, 0, NULL, files) != 0)
        return 1;
    struct CMUnitTest *const tests = alloc_zeroed(files->gl_pathc, sizeof *tests);
    for (size_t i = 0; i < files->gl_pathc; i++)
        tests[i] = (struct CMUnitTest){
            .name = files->gl_pathv[i], .test_func = test, .initial_state = files->gl_pathv[i]};
    const int failures = _cmocka_run_group_tests(pattern, tests, files->gl_pathc, setup, NULL);
    free(tests);
    globfree(files);
    return failures;
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((text && strstr(text, part)) == wanted)
        return;
    fprintf(stderr, "%s \"%s\" in:\n%s\n", wanted ? "missing" : "unwanted", part, text ? text : "");
    _fail(file, line);
}

void check_status(struct outcome outcome, int status, const char *file, int line)
{
    if (outcome.status == status)
        return;
    fprintf(stderr, "exit status %d, not %d\n%s%s", outcome.status, status, outcome.out,
            outcome.err);
    _fail(file, line);
}

static void fail_with_difference(const char *path, const char *text, const char *file, int line)
{
    fputs(RUN("diff", "-u", path, scratch_file(".actual", text)).out, stderr);
    _fail(file, line);
}

void check_same_text(const char *wanted, const char *text, const char *file, int line)
{
    if (strcmp(text, wanted) != 0)
        fail_with_difference(scratch_file(".wanted", wanted), text, file, line);
}

void check_golden(const char *text, const char *path, const char *file, int line)
{
    if (getenv("CUEMU_UPDATE_GOLDEN"))
        write_whole(path, text);
    if (strcmp(text, file_contents(path)) != 0)
        fail_with_difference(path, text, file, line);
}
