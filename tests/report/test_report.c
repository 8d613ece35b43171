#include "support/support.h"

#include "base/alloc.h"
#include "report/export.h"
#include "report/render.h"
#include "report/suppress.h"
#include "report/wire.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static struct place place_in(const char *file, const char *source, unsigned line, unsigned first,
                             unsigned last)
{
    scratch_file(file, source);
    return (struct place){intern(file), intern(scratch_path(".")), intern("put"), line, first,
                          last};
}

static struct finding *sample(void)
{
    static const char source[] =
        "// one\n\ttile[i] = in[i];\n    put(i);\n  scale<<<1, n, n>>>();\n";
    struct finding *const finding =
        finding_new(FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, place_in("my scale.cu", source, 2, 2, 8),
                    "%d-byte write past the end of 'tile'", 4);
    finding->label = alloc_string("tile[22] occupies bytes 88..91");
    finding->hardware = alloc_string("a real GPU goes on");
    finding->hint = alloc_string("this counts bytes.\nPass {352}.");
    finding->kernel = intern("scale<8, 32>");
    finding->launch = 2;
    finding->has_thread = true;
    finding->thread.x = 22;
    finding->count = 66;
    finding->space = CUEMU_SPACE_SHARED;
    finding->access = ACCESS_WRITE;
    finding->size = 4;
    for (int i = 0; i < 2; i++)
        *APPEND(finding->callers, finding->caller_count) = place_in("my scale.cu", source, 3, 0, 0);
    finding_relate(finding, "launch", place_in("my scale.cu", source, 4, 17, 17),
                   "it has 88 bytes");
    finding_note(finding, "enough for 22 floats");
    return finding;
}

/* Frees the finding. */
static const char *rendered(struct finding *finding, bool colour)
{
    struct text text = {0};
    render_finding(&text, finding, colour);
    const char *const kept = formatted("%s", text.data);
    text_free(&text);
    finding_free(finding);
    return kept;
}

static json_t *parsed(char *document)
{
    json_t *const value = json_loads(document, 0, NULL);
    free(document);
    assert_non_null(value);
    return value;
}

static void a_report_has_every_part(void **state)
{
    (void)state;
    assert_string_equal(
        rendered(sample(), false),
        "error[out-of-bounds]: 4-byte write past the end of 'tile'\n"
        "  my scale.cu:2 in put, kernel scale<8, 32>, launch 2, block (0,0,0), thread (22,0,0)\n"
        "    2 | tile[i] = in[i];\n"
        "      | ^^^^^^^ tile[22] occupies bytes 88..91\n"
        "  called from my scale.cu:3 in put (2 times)\n"
        "note: it has 88 bytes\n"
        "  my scale.cu:4\n"
        "    4 | scale<<<1, n, n>>>();\n"
        "      |               ^\n"
        "note: enough for 22 floats\n"
        "note: 66 threads do this; the first is shown.\n"
        "hardware: a real GPU goes on\n"
        "help: this counts bytes.\n"
        "      Pass {352}.\n");
    assert_contains(rendered(sample(), true), "\033[1;31merror[out-of-bounds]");
}

static void users_text_sends_no_escapes(void **state)
{
    (void)state;
    const struct place place =
        place_in("e\033.c", "\xef\xbb\xbf/*\033[2J \xe9 \xc2\x9b é*/ x = 1;\r\n", 1, 18, 18);
    assert_string_equal(
        rendered(finding_new(FINDING_ASSERT, SEVERITY_WARNING, place, "a\rb\nerror[race]"), false),
        "warning[assert]: a\\x0db\n"
        "  error[race]\n"
        "  e\\x1b.c:1 in put\n"
        "    1 | /*\\x1b[2J \\xe9 \\xc2\\x9b é*/ x = 1;\n"
        "      |                             ^\n");
}

static void columns_can_count_characters(void **state)
{
    (void)state;
    const struct place place =
        render_in_characters(place_in("wide.c", "/*éé*/ π = 1;\n", 1, 10, 11));
    assert_int_equal(place.first_column, 8);
    assert_int_equal(place.last_column, 8);
}

static void a_long_line_is_cut_around_its_marks(void **state)
{
    (void)state;
    const struct place place =
        place_in("long.c", formatted("a%*sbad%*sz\n", 999, "", 999, ""), 1, 1001, 1003);
    const char *const report =
        rendered(finding_new(FINDING_NAN, SEVERITY_WARNING, place, "m"), false);
    assert_contains(report, formatted("| ...%*sbad", 40, ""));
    assert_contains(report, formatted("| %*s^^^\n", 43, ""));
    assert_in_range(strlen(report), 1, 400);
}

static void the_label_survives_a_missing_source(void **state)
{
    (void)state;
    struct finding *const finding =
        finding_new(FINDING_RACE, SEVERITY_ERROR, (struct place){.file = "gone.c", .line = 7}, "m");
    finding->label = alloc_string("label");
    assert_string_equal(rendered(finding, false), "error[race]: m\n  gone.c:7\n  label\n");
}

static void json_has_the_documented_fields(void **state)
{
    (void)state;
    struct finding *const finding = sample();
    finding_note(finding, "\"\033\xff");
    json_t *const document = parsed(
        export_json(&(struct report){.findings = (const struct finding *[]){finding}, .count = 1}));
    const char *kind, *severity, *file, *space, *role, *note, *other_note;
    int version, line, x, y, z, count, size, related_line;
    assert_int_equal(json_unpack(document, "{si s[{ss ss ss si s[iii] si ss si s[{ss si}] s[ss]}]}",
                                 "version", &version, "findings", "kind", &kind, "severity",
                                 &severity, "file", &file, "line", &line, "thread", &x, &y, &z,
                                 "count", &count, "space", &space, "size", &size, "related", "role",
                                 &role, "line", &related_line, "notes", &other_note, &note),
                     0);
    assert_string_equal(formatted("%d %s %s %s:%d %d,%d,%d %d %s %d %s:%d", version, kind, severity,
                                  file, line, x, y, z, count, space, size, role, related_line),
                        "1 out-of-bounds error my scale.cu:2 22,0,0 66 shared 4 launch:4");
    assert_string_equal(note, "\"\033\xef\xbf\xbd");
    json_decref(document);
    finding_free(finding);
}

static void sarif_has_a_place_and_a_rule_for_every_result(void **state)
{
    (void)state;
    struct finding *const finding = sample();
    struct finding *const placeless =
        finding_new(FINDING_RACE, SEVERITY_WARNING, (struct place){0}, "m");
    finding_relate(placeless, "launch", (struct place){0}, "made somewhere");
    json_t *const document = parsed(
        export_sarif(&(struct report){.findings = (const struct finding *[]){finding, placeless},
                                      .count = 2,
                                      .target = {.file = "Makefile"},
                                      .suppressed = (const struct finding *[]){finding},
                                      .suppressed_count = 1}));
    json_t *rules, *first, *second;
    assert_int_equal(json_unpack(document, "{s[{s{s{so}} s[oo!]}]}", "runs", "tool", "driver",
                                 "rules", &rules, "results", &first, &second),
                     0);
    const char *uri, *text, *base, *rule;
    int end_column, index, line;
    assert_int_equal(json_unpack(first, "{s{ss} s[{s{s{ss} s{si}}}]}", "message", "text", &text,
                                 "locations", "physicalLocation", "artifactLocation", "uri", &uri,
                                 "region", "endColumn", &end_column),
                     0);
    assert_contains(uri, "file:///");
    assert_contains(uri, "/my%20scale.cu");
    assert_contains(text, "Pass {{352}}.");
    assert_int_equal(end_column, 9);
    assert_int_equal(json_unpack(second, "{si s[!] s[{s{s{ss ss} s{si}}}]}", "ruleIndex", &index,
                                 "relatedLocations", "locations", "physicalLocation",
                                 "artifactLocation", "uri", &uri, "uriBaseId", &base, "region",
                                 "startLine", &line),
                     0);
    assert_int_equal(json_unpack(json_array_get(rules, (size_t)index), "{ss}", "id", &rule), 0);
    assert_string_equal(formatted("%s %s:%d %s", rule, uri, line, base), "race Makefile:1 SRCROOT");
    assert_int_equal(json_array_size(rules), FINDING_KIND_COUNT + FAILURE_KIND_COUNT);
    for (size_t i = 0; i < json_array_size(rules); i++)
        assert_int_equal(json_unpack(json_array_get(rules, i), "{s{ss} s{ss} s{ss}}",
                                     "shortDescription", "text", &text, "fullDescription", "text",
                                     &text, "help", "text", &text),
                         0);
    json_decref(document);
    finding_free(finding);
    finding_free(placeless);
}

static void a_finding_reaches_another_process_whole(void **state)
{
    (void)state;
    struct finding *const finding = sample();
    struct text bytes = {0};
    wire_write(finding, &bytes);
    struct finding *const copy = wire_read(bytes.data, bytes.length);
    char *const documents[] = {
        export_json(&(struct report){.findings = (const struct finding *[]){finding}, .count = 1}),
        export_json(&(struct report){.findings = (const struct finding *[]){copy}, .count = 1})};
    assert_string_equal(documents[0], documents[1]);
    for (size_t size = 0; size < bytes.length; size++)
        finding_free(wire_read(bytes.data, size));
    assert_string_equal(rendered(copy, false), rendered(finding, false));
    free(documents[0]);
    free(documents[1]);
    text_free(&bytes);
}

static void sarif_follows_the_rules_that_its_schema_cannot_state(void **state)
{
    (void)state;
    struct finding *const finding = finding_new(
        FINDING_ASSERT, SEVERITY_ERROR,
        (struct place){.file = "k.cu", .line = 1, .function = "ns::put<a::b>"}, "f[i](1) \xc2\x9b");
    char *const text = export_sarif(&(struct report){
        .findings = (const struct finding *[]){finding}, .count = 1, .dropped = 7});
    assert_contains(text, "\"f[i] (1) \\u009B\"");
    assert_contains(text, "\"name\": \"put<a::b>\"");
    assert_contains(text, "\"fullyQualifiedName\": \"ns::put<a::b>\"");
    assert_contains(text, "past the limit of 1000 findings: 7.");
    json_decref(parsed(text));
    finding_free(finding);
}

static bool hides(const char *rules)
{
    struct suppressions suppressions = {0};
    assert_true(suppressions_load(&suppressions, scratch_file("rules", rules), NULL));
    struct finding *const finding = sample();
    const bool hidden = suppressions_match(&suppressions, finding);
    finding_free(finding);
    suppressions_free(&suppressions);
    return hidden;
}

static void a_rule_hides_only_what_all_its_fields_match(void **state)
{
    (void)state;
    assert_true(hides("\xef\xbb\xbf# known\r\n\r\nkind=race\r\nkind=out-of-bounds # why\r\n"));
    assert_true(hides("kernel=scale"));
    assert_true(hides("kernel='scale<8, *>' function=put"));
    assert_true(hides("kernel='scale< 8,32 >'"));
    assert_true(hides("file=\"my scale.cu\""));
    assert_true(hides("file=cuemu-test-*/*.cu"));
    assert_false(hides(""));
    assert_false(hides("kind=race kernel=scale"));
    assert_false(hides("kernel=scal"));
    assert_false(hides("file=scale.cu"));
    assert_false(hides("function=get"));
}

static void a_bad_rule_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"kind=race\nkind=raec", "rules:2: there is no kind 'raec'"},
        {"race", "rules:1: 'race' is none of"},
        {"file=", "lacks a pattern"},
        {"file=a file=b", "comes twice"},
        {"file='a", "quote is not closed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct suppressions suppressions = {0};
        struct error error;
        assert_false(suppressions_load(&suppressions, scratch_file("rules", cases[i][0]), &error));
        assert_contains(error.message, cases[i][1]);
        assert_int_equal(suppressions.count, 0);
        suppressions_free(&suppressions);
    }
}

static struct finding *add(struct finding_list *list, enum severity severity, unsigned line)
{
    return finding_list_add(list, finding_new(FINDING_RACE, severity,
                                              (struct place){.file = "a.c", .line = line}, "m"));
}

static void repeats_fold_but_an_error_is_never_lost(void **state)
{
    (void)state;
    struct finding_list list = {0};
    const struct finding *const warning = add(&list, SEVERITY_WARNING, 1);
    assert_ptr_equal(add(&list, SEVERITY_WARNING, 1), warning);
    assert_int_equal(warning->count, 2);
    assert_ptr_not_equal(add(&list, SEVERITY_ERROR, 1), warning);
    finding_list_clear(&list);
    for (unsigned line = 1; line <= FINDINGS_KEPT + 5; line++)
        add(&list, SEVERITY_WARNING, line);
    assert_int_equal(list.dropped, 5);
    for (unsigned line = 9001; line <= 9003; line++)
        assert_non_null(add(&list, SEVERITY_ERROR, line));
    struct report report = {0};
    report_add(&report, &list);
    assert_int_equal(report.count, FINDINGS_KEPT);
    assert_int_equal(report_count_errors(&report), 3);
    assert_int_equal(report.findings[FINDINGS_KEPT - 4]->place.line, FINDINGS_KEPT - 3);
    assert_int_equal(report.dropped, 8);
    report_free(&report);
    finding_list_clear(&list);
}

static void suppressed_findings_take_no_room(void **state)
{
    (void)state;
    struct suppressions suppressions = {0};
    assert_true(suppressions_load(&suppressions, scratch_file("rules", "kind=race"), NULL));
    struct finding_list list = {.suppressions = &suppressions};
    for (unsigned line = 1; line <= FINDINGS_KEPT + 5; line++)
        add(&list, SEVERITY_ERROR, line);
    finding_list_add(&list, finding_new(FINDING_LEAK, SEVERITY_WARNING, (struct place){0}, "m"));
    struct report report = {.suppressions = &suppressions};
    report_add(&report, &list);
    assert_int_equal(report.count, 1);
    assert_int_equal(report.suppressed_count, FINDINGS_KEPT + 5);
    assert_false(report_fails(&report));
    report_free(&report);
    finding_list_clear(&list);
    suppressions_free(&suppressions);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_has_every_part),
        cmocka_unit_test(users_text_sends_no_escapes),
        cmocka_unit_test(columns_can_count_characters),
        cmocka_unit_test(a_long_line_is_cut_around_its_marks),
        cmocka_unit_test(the_label_survives_a_missing_source),
        cmocka_unit_test(json_has_the_documented_fields),
        cmocka_unit_test(sarif_has_a_place_and_a_rule_for_every_result),
        cmocka_unit_test(sarif_follows_the_rules_that_its_schema_cannot_state),
        cmocka_unit_test(a_rule_hides_only_what_all_its_fields_match),
        cmocka_unit_test(a_bad_rule_is_refused_with_its_line),
        cmocka_unit_test(a_finding_reaches_another_process_whole),
        cmocka_unit_test(suppressed_findings_take_no_room),
        cmocka_unit_test(repeats_fold_but_an_error_is_never_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
