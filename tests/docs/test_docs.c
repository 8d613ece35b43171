/* Holds README.md, docs/ and the man page to the product: their commands work and links resolve.
 *
 * Each page gets a folder, in which its commands run in order unless exceptions.h says otherwise.
 *   ```sh        each line is a command that must succeed
 *   ```console   after each `$ command` comes all that it prints; an `error[` means exit status 1.
 *                What follows a `(cuemu)` prompt is typed, and a line of dots stands for any lines.
 *   ```diff      fixes the file saved last, whose `cuemu run` must then pass under --strict
 *   ```yaml      each `run:` is a command that must succeed
 *   other blocks are saved as NAME if their first line is `// NAME` or `# NAME`
 *   `a span`     in the text is run after the blocks, if it is a whole command, and must exist if
 *                it is a path in the source tree
 */
#include "docs/exceptions.h"
#include "support/support.h"

#include "base/alloc.h"
#include "base/map.h"
#include "base/text.h"
#include "report/finding.h"

#include <ctype.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROMPT "(cuemu) "
#define ANY_LINES "\n...\n"

enum { EXCEPTION_COUNT = sizeof exceptions / sizeof *exceptions, MAX_PAGES = 64 };

/* The files that a page takes its reader to have, besides those in tests/docs/files. */
static const struct {
    const char *page, *command;
} preparations[] = {
    {"docs/compiling.md", "cp kernels/clear_bins.c kernel.c"},
    {"docs/cuemu.1.in", "cp kernels/clear_bins.c kernel.c"},
    {"docs/one-kernel.md", "cuemu run kernels/vector_add.c --grid 4 --block 256 --save a=x.npy"},
    {"docs/testing.md", "cp tests/install/example/*.c ."},
};

struct block {
    const char *language, *body;
};

struct page {
    const char *path, *prose;
    struct block *blocks;
    size_t block_count;
    const char *example, *example_run; /* the file saved last, and the command that ran it */
};

static struct page pages[MAX_PAGES];
static size_t page_count;
static bool exception_used[EXCEPTION_COUNT];
static unsigned faults;

/* Counts a fault and goes on, so that one run shows all of a page's. */
static void fault(const struct page *page, const char *message)
{
    fprintf(stderr, "%s: %s\n", page->path, message);
    faults++;
}

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static const char *up_to(const char *text, const char *ends)
{
    return formatted("%.*s", (int)strcspn(text, ends), text);
}

/* The line at *at, which moves past it; NULL at the end. */
static const char *next_line(const char **at)
{
    if (!**at)
        return NULL;
    const char *const line = up_to(*at, "\n");
    *at += strlen(line);
    *at += **at == '\n';
    return line;
}

static const char *read_block(const char **at, size_t indent)
{
    const char *body = "";
    for (const char *line; (line = next_line(at)) && !matches("*( )```", line);)
        body = formatted("%s%s\n", body, line + strnlen(line, indent));
    return body;
}

static struct page read_page(const char *path)
{
    static const char *const man_examples = "/^\\.EX/,/^\\.EE/ { s/\\\\-/-/g; s/^\\.EX/```sh/; "
                                            "s/^\\.EE/```/; p }";
    const char *at =
        matches("*.md", path) ? file_contents(path) : RUN("sed", "-n", man_examples, path).out;
    struct page page = {.path = path};
    struct text prose = {0};
    for (const char *line; (line = next_line(&at));) {
        const size_t indent = strspn(line, " ");
        if (matches("*( )```*", line))
            *APPEND(page.blocks, page.block_count) =
                (struct block){line + indent + strlen("```"), read_block(&at, indent)};
        else
            text_addf(&prose, "%s\n", line);
    }
    page.prose = formatted("%s", text_string(&prose));
    text_free(&prose);
    return page;
}

static const char *in_folder(const struct page *page, const char *name)
{
    return formatted("page-%d/%s", (int)(page - pages), name);
}

/* Both streams go to `out`, in the order that a terminal would show. */
static struct outcome shell(const struct page *page, const char *command)
{
    return RUN("sh", "-c", "mkdir -p \"$0\" && cd \"$0\" && exec sh -ec \"$1\" 2>&1",
               scratch_path(in_folder(page, "")), command);
}

static const struct exception *find_exception(const char *command)
{
    for (size_t i = 0; i < EXCEPTION_COUNT; i++)
        if (matches(exceptions[i].pattern, command)) {
            exception_used[i] = true;
            return &exceptions[i];
        }
    return NULL;
}

/* The checkout is the same for every page, so a goal that several show is made once. */
static bool was_made(const char *command)
{
    static struct map made;
    if (!matches("?(sudo )make *", command))
        return false;
    const bool is_known = map_get(&made, hash_string(0, command)) != NULL;
    map_put(&made, hash_string(0, command), &made);
    return is_known;
}

static bool shows(const char *shown, const char *output)
{
    const char *const gap = strstr(shown, ANY_LINES);
    if (!gap)
        return strcmp(shown, output) == 0;
    const size_t length = (size_t)(gap - shown) + strlen("\n");
    if (strncmp(shown, output, length) != 0)
        return false;
    for (output += length; !shows(gap + strlen(ANY_LINES), output);)
        if (!next_line(&output))
            return false;
    return true;
}

/* The debugger echoes what is typed. Its summary, on standard error, is no part of the dialogue. */
static const char *with_typing(const char *command, const char *shown)
{
    const char *script = formatted("%s 2>/dev/null <<'END'\nset echo on\n", command);
    for (const char *line; (line = next_line(&shown));)
        if (matches(PROMPT "*", line))
            script = formatted("%s%s\n", script, line + strlen(PROMPT));
    return formatted("%sEND", script);
}

/* `shown` is the output that the page shows, or NULL. */
static void check_command(const struct page *page, const char *command, const char *shown)
{
    const struct exception *const exception = find_exception(command);
    int status = shown && strstr(shown, "error[") ? 1 : 0;
    const char *script =
        shown && matches(PROMPT "*", shown) ? with_typing(command, shown) : command;
    if (exception) {
        if (was_made(command))
            return;
        if (exception->needs && shell(page, exception->needs).status != 0) {
            print_message("not run: %s (%s)\n", command, exception->reason);
            return;
        }
        script = formatted("%s\n%s", exception->before ? exception->before : "",
                           exception->instead ? exception->instead : command);
        status |= exception->status;
    } else if (strstr(command, "sudo ")) {
        fault(page, formatted("`%s` needs a row in tests/docs/exceptions.h", command));
        return;
    }
    const struct outcome outcome = shell(page, script);
    if (outcome.status != status)
        fault(page, formatted("`%s` exits with %d, not %d. Fix it, or give it a row in "
                              "tests/docs/exceptions.h.\n%s",
                              command, outcome.status, status, outcome.out));
    else if (shown && !shows(shown, outcome.out))
        fault(page,
              formatted("`%s` prints\n%sbut the page shows\n%s", command, outcome.out, shown));
}

/* Joins the lines that a backslash continues, and drops a comment. */
static const char *read_command(const char *line, const char **at)
{
    while (matches("*\\\\", line) && **at)
        line = formatted("%.*s%s", (int)strlen(line) - 1, line, next_line(at));
    const char *end = strstr(line, " # ");
    while (end && end > line && end[-1] == ' ')
        end--;
    return end ? formatted("%.*s", (int)(end - line), line) : line;
}

static void check_script(const struct page *page, const char *at)
{
    for (const char *line; (line = next_line(&at));)
        if (*line && *line != '#')
            check_command(page, read_command(line, &at), NULL);
}

static void check_workflow(const struct page *page, const char *at)
{
    for (const char *line; (line = next_line(&at));)
        if (matches("*( )run: *", line))
            check_command(page, strchr(line, ':') + strlen(": "), NULL);
}

static void check_fix(const struct page *page, const char *at)
{
    const char *before = "", *after = "";
    for (const char *line; (line = next_line(&at));) {
        if (*line != '+')
            before = formatted("%s%s\n", before, line + (*line != '\0'));
        if (*line != '-')
            after = formatted("%s%s\n", after, line + (*line != '\0'));
    }
    const char *const name = page->example_run ? in_folder(page, page->example) : NULL;
    const char *const code = name ? file_contents(scratch_path(name)) : "";
    const char *const found = strstr(code, before);
    if (!name || !found) {
        fault(page, formatted("no example that was run has\n%s", before));
        return;
    }
    scratch_file(name,
                 formatted("%.*s%s%s", (int)(found - code), code, after, found + strlen(before)));
    check_command(page, formatted("%s --strict", page->example_run), NULL);
}

static void check_console(struct page *page, const char *at)
{
    if (!matches("$ *", at) && strcmp(page->path, "docs/debugger-tutorial.md") != 0)
        fault(page, formatted("no `$ command` starts the console block\n%s", at));
    for (const char *line; (line = next_line(&at));) {
        if (!matches("$ *", line))
            continue;
        const char *const command = read_command(line + strlen("$ "), &at), *shown = "";
        while (*at && !matches("$ *", at))
            shown = formatted("%s%s\n", shown, next_line(&at));
        check_command(page, command, shown);
        if (page->example && matches(formatted("cuemu run %s*", page->example), command))
            page->example_run = command;
    }
}

/* C that is no file of its own has to come from one that another suite builds. */
static void check_excerpt(const struct page *page, const char *code)
{
    if (!strstr(file_contents("tests/install/example/test_saxpy.c"), code) &&
        !strstr(file_contents("tests/repl/smooth.c"), code))
        fault(page, formatted("no test builds\n%s", code));
}

static void save_example(struct page *page, const char *name, const char *contents)
{
    scratch_file(in_folder(page, name), contents);
    page->example = name;
    page->example_run = NULL;
}

static void check_block(struct page *page, const struct block *block)
{
    const char *const first = up_to(block->body, "\n");
    if (strcmp(block->language, "sh") == 0)
        check_script(page, block->body);
    else if (strcmp(block->language, "console") == 0)
        check_console(page, block->body);
    else if (strcmp(block->language, "diff") == 0)
        check_fix(page, block->body);
    else if (strcmp(block->language, "yaml") == 0)
        check_workflow(page, block->body);
    else if (matches("@(//|#) +([a-z_]).+([a-z])", first))
        save_example(page, strchr(first, ' ') + 1, block->body);
    else if (matches("@(c|cuda)", block->language))
        check_excerpt(page, block->body);
    else if (!matches("@(text|cmake|matlab|python)", block->language))
        fault(page, formatted("the block that starts with `%s` needs a known language", first));
}

/* `cuemu run` and `cuemu cc -O2` only name a command: a whole one has a file or a capability. */
static bool is_whole_command(const char *span)
{
    return !strstr(span, "...") &&
           matches("*(+([A-Z_])=+([! ]) )@(cuemu *.*|@(make|cmake|cc|gcc|g++|nvcc|sudo) *)", span);
}

static bool is_source_path(const char *span)
{
    return matches("@(emu|repl|tests|kernels|.ci)/*([a-z0-9_./-])", span);
}

static void check_spans(const struct page *page)
{
    for (const char *at = page->prose; (at = strchr(at, '`'));) {
        char *const span = alloc_format("%s", up_to(++at, "`"));
        at += strlen(span);
        at += *at == '`';
        for (char *end; (end = strchr(span, '\n'));)
            *end = ' ';
        if (is_whole_command(span))
            check_command(page, span, NULL);
        else if (is_source_path(span) && access(span, F_OK) != 0)
            fault(page, formatted("there is no %s", span));
        free(span);
    }
}

static void prepare(const struct page *page)
{
    assert_status(shell(page, "ln -s \"$ROOT/kernels\" \"$ROOT/include\" \"$ROOT/tests\" .\n"
                              "cp tests/docs/files/* ."),
                  0);
    for (size_t i = 0; i < sizeof preparations / sizeof *preparations; i++)
        if (strcmp(preparations[i].page, page->path) == 0)
            assert_status(shell(page, preparations[i].command), 0);
}

static void commands_work(void **state)
{
    struct page *const page = *state;
    faults = 0;
    prepare(page);
    if (strstr(page->prose, "\n\n    "))
        fault(page, "an indented block would not be run: put it between fences");
    for (size_t i = 0; i < page->block_count; i++)
        check_block(page, &page->blocks[i]);
    check_spans(page);
    assert_int_equal(faults, 0);
}

static void every_exception_is_needed(void **state)
{
    (void)state;
    for (size_t i = 0; i < EXCEPTION_COUNT; i++)
        if (!exception_used[i])
            fail_msg("no page shows `%s`", exceptions[i].pattern);
}

static void every_kind_of_finding_has_an_example(void **state)
{
    (void)state;
    const char *const page = file_contents("docs/findings.md");
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        assert_contains(page, formatted("\n## %s\n", finding_kind_name(kind)));
        assert_contains(page, formatted("[%s]: ", finding_kind_name(kind)));
    }
}

static const struct page *find_page(const char *path)
{
    char *const wanted = realpath(path, NULL);
    const struct page *found = NULL;
    for (const struct page *page = pages; wanted && page < pages + page_count; page++)
        if (strcmp(wanted, formatted("%s/%s", getenv("ROOT"), page->path)) == 0)
            found = page;
    free(wanted);
    return found;
}

/* Anchors are made as GitHub makes them. */
static bool has_heading(const struct page *page, const char *anchor)
{
    const char *at = page ? page->prose : "";
    for (const char *line; (line = next_line(&at));) {
        if (!matches("+(#) *", line))
            continue;
        const char *made = "";
        for (const char *c = strchr(line, ' ') + 1; *c; c++)
            if (isalnum((unsigned char)*c) || strchr(" -_", *c))
                made = formatted("%s%c", made, *c == ' ' ? '-' : tolower((unsigned char)*c));
        if (strcmp(made, anchor) == 0)
            return true;
    }
    return false;
}

static void check_link(const struct page *page, const char *link)
{
    const char *const file = up_to(link, "#"), *const anchor = strchr(link, '#');
    const char *const slash = strrchr(page->path, '/');
    const int folder = slash ? (int)(slash + 1 - page->path) : 0;
    const char *const path = *file ? formatted("%.*s%s", folder, page->path, file) : page->path;
    if (access(path, F_OK) != 0 || (anchor && !has_heading(find_page(path), anchor + 1)))
        fault(page, formatted("the link to %s leads nowhere", link));
}

static void links_resolve(void **state)
{
    (void)state;
    faults = 0;
    for (const struct page *page = pages; page < pages + page_count; page++) {
        for (const char *at = page->prose; (at = strstr(at, "]("));) {
            const char *const link = up_to(at += strlen("]("), ")");
            if (!strstr(link, "://"))
                check_link(page, link);
        }
        if (matches("docs/*.md", page->path) &&
            !strstr(file_contents("README.md"), formatted("](%s)", page->path)))
            fault(page, "README.md does not list it");
    }
    assert_int_equal(faults, 0);
}

static int set_environment(void **state)
{
    (void)state;
    char *const root = realpath(".", NULL);
    assert_non_null(root);
    setenv("ROOT", root, 1);
    free(root);
    setenv("CUEMU_BUILD", "build", 0);
    setenv("PATH", formatted("%s:%s", build_path("bin"), getenv("PATH")), 1);
    setenv("PKG_CONFIG_PATH", build_path("lib/pkgconfig"), 1);
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    unsetenv("MAKEFLAGS");
    unsetenv("MAKELEVEL");
    return 0;
}

int main(void)
{
    glob_t found;
    if (glob("{README.md,docs/*.md,docs/*/*.md,docs/cuemu.1.in}", GLOB_BRACE, NULL, &found) != 0 ||
        found.gl_pathc > MAX_PAGES)
        return 1;
    struct CMUnitTest tests[MAX_PAGES + 3];
    for (; page_count < found.gl_pathc; page_count++) {
        struct page *const page = &pages[page_count];
        *page = read_page(formatted("%s", found.gl_pathv[page_count]));
        tests[page_count] = (struct CMUnitTest){
            .name = page->path, .test_func = commands_work, .initial_state = page};
    }
    globfree(&found);
    tests[page_count] = (struct CMUnitTest)cmocka_unit_test(every_exception_is_needed);
    tests[page_count + 1] = (struct CMUnitTest)cmocka_unit_test(links_resolve);
    tests[page_count + 2] =
        (struct CMUnitTest)cmocka_unit_test(every_kind_of_finding_has_an_example);
    return _cmocka_run_group_tests("docs", tests, page_count + 3, set_environment, NULL);
}
