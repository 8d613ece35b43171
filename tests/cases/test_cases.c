/* The programs in cases/. Line 1 names a program's bug, FAULT marks where it shows, -DFIXED mends
 * it, and the .out file is what a real GPU printed for the mended program. A "clean warning"
 * is correct as it stands, but may get warnings.
 *
 * To compile once, all of them go into one file, each build in a namespace of its own.
 */
#include "support/support.h"

#include "base/alloc.h"
#include "base/text.h"

#include <glob.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FINDINGS = 8 }; /* each case has one bug: a flood of findings is no diagnosis */

static glob_t cases;

static const char *expected_kind(const char *path)
{
    const char *const kind = file_contents(path) + strlen("// expect: ");
    return formatted("%.*s", (int)strcspn(kind, "\n"), kind);
}

static bool has_bug(const char *path)
{
    return !text_starts_with(expected_kind(path), "clean");
}

/* Headers are included ahead of the namespaces, and macros are undefined after each. */
static void add_directives(struct text *out, const char *path, const char *directive,
                           const char *replacement, const char *stops)
{
    for (const char *at = strstr(file_contents(path), directive); at; at = strstr(at, directive)) {
        at += strlen(directive);
        text_addf(out, "%s%.*s\n", replacement, (int)strcspn(at, stops), at);
    }
}

static void add_build(struct text *out, struct text *calls, const char *variant, size_t index)
{
    const char *const path = cases.gl_pathv[index];
    text_addf(out, "namespace %s%zu {\n#include \"%s\"\n}\n", variant, index, path);
    add_directives(out, path, "\n#define ", "#undef ", " (\n");
    text_addf(calls, "if (!strcmp(argv[1], \"%s%zu\")) return %s%zu::main();\n", variant, index,
              variant, index);
}

static int build_all(void **state)
{
    (void)state;
    struct text source = {0}, calls = {0};
    for (size_t i = 0; i < cases.gl_pathc; i++)
        add_directives(&source, cases.gl_pathv[i], "\n#include ", "#include ", "\n");
    for (size_t i = 0; i < cases.gl_pathc; i++)
        if (has_bug(cases.gl_pathv[i]))
            add_build(&source, &calls, "buggy", i);
    text_add(&source, "#define FIXED\n");
    for (size_t i = 0; i < cases.gl_pathc; i++)
        add_build(&source, &calls, "fixed", i);
    text_addf(&source, "int main(int, char **argv) {\n%sreturn 99;\n}\n", text_string(&calls));
    assert_status(CUEMU("cc", "-I.", scratch_file("cases.cu", text_string(&source)), "-o",
                        scratch_path("cases")),
                  0);
    text_free(&source);
    text_free(&calls);
    return 0;
}

static struct outcome run_build(const char *variant, size_t index)
{
    return RUN("env", formatted("CUEMU_OPTIONS=--json '%s'", scratch_path("report.json")),
               scratch_path("cases"), formatted("%s%zu", variant, index));
}

static bool is_marked(const char *path, json_int_t line)
{
    const char *at = file_contents(path);
    for (; at && line > 1; line--)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    return at && strstr(formatted("%.*s", (int)strcspn(at, "\n"), at), "// FAULT");
}

static void check_bug(size_t index)
{
    const char *const path = cases.gl_pathv[index];
    const struct outcome outcome = run_build("buggy", index);
    json_t *const report = json_load_file(scratch_path("report.json"), 0, NULL);
    json_t *const findings = json_object_get(report, "findings");
    const size_t count = json_array_size(findings);
    bool is_found = false, has_error = false;
    for (size_t i = 0; i < count; i++) {
        const char *kind = "", *severity = "", *file = "";
        json_int_t line = 0;
        json_unpack(json_array_get(findings, i), "{s:s, s:s, s:s, s:I}", "kind", &kind, "severity",
                    &severity, "file", &file, "line", &line);
        is_found |= strcmp(kind, expected_kind(path)) == 0 && strstr(file, basename(path)) &&
                    is_marked(path, line);
        has_error |= strcmp(severity, "error") == 0;
    }
    json_decref(report);
    if (!is_found || count > MOST_FINDINGS)
        fail_msg("wanted %s at a marked line, and got:\n%s", expected_kind(path), outcome.err);
    assert_true(has_error || strstr("format barrier-divergence warp-mask", expected_kind(path)));
    if (has_error)
        assert_status(outcome, 1);
}

static void check_case(void **state)
{
    const size_t index = (size_t)((char **)*state - cases.gl_pathv);
    const char *const path = cases.gl_pathv[index];
    const struct outcome fixed = run_build("fixed", index);
    assert_status(fixed, 0);
    assert_contains(fixed.err, strstr(expected_kind(path), "warning") ? " launch" : "no findings");
    assert_lacks(fixed.err, "unchecked");
    assert_string_equal(
        fixed.out, file_contents(formatted("%.*s.out", (int)(strlen(path) - strlen(".cu")), path)));
    if (has_bug(path))
        check_bug(index);
}

int main(void)
{
    if (glob("tests/cases/*.cu", 0, NULL, &cases) != 0)
        return EXIT_FAILURE;
    struct CMUnitTest *const tests = alloc_zeroed(cases.gl_pathc, sizeof *tests);
    for (size_t i = 0; i < cases.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){.name = basename(cases.gl_pathv[i]),
                                       .test_func = check_case,
                                       .initial_state = (void *)&cases.gl_pathv[i]};
    const int failures = _cmocka_run_group_tests("cases", tests, cases.gl_pathc, build_all, NULL);
    free(tests);
    globfree(&cases);
    return failures;
}
