/* Whole programs, each built with and without optimization, and with and without its bug.
 *
 * Line 1 of NAME.cu names the kind of bug, FAULT marks where it shows, and -DFIXED removes it.
 * NAME.out is what a real GPU printed for the fixed program, and NAME.report is all that cuemu says
 * of the faulty one. A "clean warning" is correct as it stands, and its report has warnings only.
 *
 * To compile once for each level, all go into one file, each build in a namespace of its own.
 */
#include "support/support.h"

#include "base/alloc.h"
#include "base/text.h"

#include <jansson.h>
#include <string.h>

enum { MOST_FINDINGS = 8 }; /* each case has one bug: a flood of findings is no diagnosis */

static const char *const levels[] = {"-O0", "-O2"};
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

static bool may_warn(const char *path)
{
    return strcmp(expected_kind(path), "clean warning") == 0;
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
    const char *const all = scratch_file("cases.cu", text_string(&source));
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        assert_status(
            CUEMU("cc", levels[i], "-arch=sm_90a", "-I.", all, "-o", scratch_path(levels[i])), 0);
    text_free(&source);
    text_free(&calls);
    return 0;
}

static const char *without_lines(const char *text, const char *start, int count)
{
    for (const char *at; (at = strstr(text, start));) {
        const char *end = at;
        for (int i = 0; i < count; i++)
            end = strchr(end, '\n') + 1;
        text = formatted("%.*s%s", (int)(at - text), text, end);
    }
    return text;
}

/* Takes out the namespace and the calls that joining the cases has added. */
static const char *as_if_alone(const char *report, const char *name)
{
    const char *const all = scratch_path("cases.cu");
    report = without_lines(report, formatted("  called from %s", all), 1);
    report = without_lines(report, formatted("note: on behalf of this call\n  %s", all), 3);
    return replaced(replaced(report, formatted("%s::", name), ""), "./tests/cases/", "");
}

static struct outcome run_build(const char *level, const char *variant, size_t index)
{
    const char *const name = formatted("%s%zu", variant, index);
    struct outcome outcome =
        RUN("env", formatted("CUEMU_OPTIONS=--json '%s'", scratch_path("report.json")),
            scratch_path(level), name);
    outcome.err = as_if_alone(outcome.err, name);
    return outcome;
}

static bool is_marked(const char *path, json_int_t line)
{
    const char *at = file_contents(path);
    for (; at && line > 1; line--)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    return at && strstr(formatted("%.*s", (int)strcspn(at, "\n"), at), "// FAULT");
}

/* This keeps a regenerated report from losing its case's bug. Returns the report. */
static const char *run_faulty(const char *level, size_t index)
{
    const char *const path = cases.gl_pathv[index];
    const struct outcome outcome = run_build(level, "buggy", index);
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
    return outcome.err;
}

/* Returns the report. */
static const char *run_fixed(const char *level, size_t index)
{
    const char *const path = cases.gl_pathv[index];
    const struct outcome outcome = run_build(level, "fixed", index);
    assert_status(outcome, 0);
    assert_same_text(file_contents(replaced(path, ".cu", ".out")), outcome.out);
    if (!may_warn(path))
        assert_contains(outcome.err, "no findings");
    assert_lacks(outcome.err, "unchecked");
    return outcome.err;
}

static void check_case(void **state)
{
    const char *const path = *state;
    size_t index = 0;
    while (cases.gl_pathv[index] != path)
        index++;
    const char *reports[COUNT_OF(levels)];
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        const char *const fixed = run_fixed(levels[i], index);
        reports[i] = has_bug(path) ? run_faulty(levels[i], index) : fixed;
    }
    if (has_bug(path) || may_warn(path))
        assert_golden(reports[0], replaced(path, ".cu", ".report"));
    assert_same_text(reports[0], reports[1]);
}

int main(void)
{
    return run_test_for_each_file("tests/cases/*.cu", &cases, build_all, check_case);
}
