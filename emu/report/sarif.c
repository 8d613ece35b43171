/* sarif.c - SARIF 2.1.0, which code-scanning services read. */
#include "report/export.h"

#include "base/alloc.h"
#include "report/json_parts.h"
#include "report/render.h"
#include "report/rules.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char schema[] = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                             "sarif-schema-2.1.0.json";

static void add_encoded(struct text *uri, const char *path)
{
    static const char unreserved[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                     "0123456789-._~/";
    for (; *path; path++) {
        if (strchr(unreserved, *path))
            text_add_bytes(uri, path, 1);
        else
            text_addf(uri, "%%%02X", (unsigned char)*path);
    }
}

/* Services want paths relative to the checkout, for which the working directory stands. */
static json_t *artifact(struct place place, const char *root)
{
    char *const given = render_source_path(place);
    char *const real = realpath(given, NULL);
    const char *path = real ? real : given;
    const size_t root_length = strlen(root);
    if (strncmp(path, root, root_length) == 0)
        path += root_length;
    struct text uri = {0};
    text_add(&uri, *path == '/' ? "file://" : "");
    add_encoded(&uri, path);
    json_t *const object =
        json_pack("{ss ss*}", "uri", uri.data, "uriBaseId", *path == '/' ? NULL : "SRCROOT");
    text_free(&uri);
    free(real);
    free(given);
    return object;
}

/* Braces in a message mark placeholders unless they are doubled. "[i](1)" is a link, and only
 * inside one is there an escape for brackets, so a space has to keep code from becoming one. */
static json_t *message(const char *string)
{
    struct text escaped = {0};
    for (const char *at = string; *at; at++) {
        text_add_bytes(&escaped, at, 1);
        if (*at == '{' || *at == '}')
            text_add_bytes(&escaped, at, 1);
        else if (at[0] == ']' && at[1] == '(')
            text_add(&escaped, " ");
    }
    json_t *const object = json_pack("{so}", "text", json_part_text(text_string(&escaped)));
    text_free(&escaped);
    return object;
}

/* "put<a::b>" of "ns::put<a::b>". */
static const char *unqualified(const char *function)
{
    const char *name = function;
    int depth = 0;
    for (const char *at = function; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0 && at[0] == ':' && at[1] == ':')
            name = at + 2;
    }
    return name;
}

static json_t *location(struct place place, const char *root)
{
    json_t *const object = json_object();
    place = render_in_characters(place);
    if (place.file) {
        json_t *const physical = json_pack("{so}", "artifactLocation", artifact(place, root));
        if (place.line) {
            json_t *const region = json_pack("{sI}", "startLine", (json_int_t)place.line);
            if (place.first_column)
                json_part_set(region, "startColumn", json_integer(place.first_column));
            if (place.first_column && place.last_column >= place.first_column)
                json_part_set(region, "endColumn", json_integer(place.last_column + 1));
            json_part_set(physical, "region", region);
        }
        json_part_set(object, "physicalLocation", physical);
    }
    if (place.function)
        json_part_set(object, "logicalLocations",
                      json_pack("[{so so ss}]", "name", json_part_text(unqualified(place.function)),
                                "fullyQualifiedName", json_part_text(place.function), "kind",
                                "function"));
    return object;
}

static json_t *whole_message(const struct finding *finding)
{
    struct text text = {0};
    text_add(&text, finding->message);
    if (finding->label)
        text_addf(&text, "\n%s", finding->label);
    if (finding->has_thread)
        text_addf(&text, "\nkernel %s, block " XYZ_FORMAT ", thread " XYZ_FORMAT,
                  finding->kernel ? finding->kernel : "?", XYZ_ARGUMENTS(finding->block),
                  XYZ_ARGUMENTS(finding->thread));
    for (size_t i = 0; i < finding->related_count; i++)
        if (!finding->related[i].place.file)
            text_addf(&text, "\nnote: %s", finding->related[i].message);
    for (size_t i = 0; i < finding->note_count; i++)
        text_addf(&text, "\nnote: %s", finding->notes[i]);
    if (finding->hardware)
        text_addf(&text, "\nhardware: %s", finding->hardware);
    if (finding->hint)
        text_addf(&text, "\nhelp: %s", finding->hint);
    json_t *const object = message(text.data);
    text_free(&text);
    return object;
}

/* GitHub refuses a whole log for one location without a file. */
static json_t *related_locations(const struct finding *finding, const char *root)
{
    json_t *const array = json_array();
    for (size_t i = 0; i < finding->related_count; i++) {
        if (!finding->related[i].place.file)
            continue;
        json_t *const object = location(finding->related[i].place, root);
        json_part_set(object, "id", json_integer((json_int_t)i));
        json_part_set(object, "message", message(finding->related[i].message));
        json_part_append(array, object);
    }
    return array;
}

static json_t *stacks(const struct finding *finding, const char *root)
{
    json_t *const frames = json_pack("[{so}]", "location", location(finding->place, root));
    for (size_t i = 0; i < finding->caller_count; i++)
        json_part_append(frames,
                         json_pack("{so}", "location", location(finding->callers[i], root)));
    return json_pack("[{so}]", "frames", frames);
}

/* A service shows a result only at a line of a file, so one that has none gets the target's. */
static json_t *result_locations(const struct report *report, struct place place, const char *root)
{
    place = place.file ? place : report->target;
    place.file = place.file ? place.file : program_invocation_name;
    place.line = place.line ? place.line : 1;
    return json_pack("[o]", location(place, root));
}

static struct place nearest_place(const struct finding *finding)
{
    struct place place = finding->place;
    for (size_t i = 0; !place.file && i < finding->caller_count; i++)
        place = finding->callers[i];
    for (size_t i = 0; !place.file && i < finding->related_count; i++)
        place = finding->related[i].place;
    return place;
}

static json_t *finding_result(const struct report *report, const struct finding *finding,
                              const char *root)
{
    json_t *const object = json_pack(
        "{ss si ss so sI so}", "ruleId", finding_kind_name(finding->kind), "ruleIndex",
        (int)finding->kind, "level", report_is_error(report, finding) ? "error" : "warning",
        "message", whole_message(finding), "occurrenceCount", (json_int_t)finding->count,
        "locations", result_locations(report, nearest_place(finding), root));
    if (finding->related_count)
        json_part_set(object, "relatedLocations", related_locations(finding, root));
    if (finding->caller_count)
        json_part_set(object, "stacks", stacks(finding, root));
    return object;
}

static json_t *failure_result(const struct report *report, const struct failure *failure,
                              const char *root)
{
    return json_pack("{ss si ss so so}", "ruleId", failure_kind_name(failure->kind), "ruleIndex",
                     FINDING_KIND_COUNT + (int)failure->kind, "level", "error", "message",
                     message(failure->message), "locations",
                     result_locations(report, failure->place, root));
}

static json_t *rule_object(const char *name, const struct rule *rule)
{
    return json_pack("{ss s{ss} s{ss} s{ss}}", "id", name, "shortDescription", "text",
                     rule->summary, "fullDescription", "text", rule->description, "help", "text",
                     rule->help);
}

static json_t *tool(void)
{
    json_t *const rules = json_array();
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        json_part_append(rules, rule_object(finding_kind_name(kind), rules_for_finding(kind)));
    for (enum failure_kind kind = 0; kind < FAILURE_KIND_COUNT; kind++)
        json_part_append(rules, rule_object(failure_kind_name(kind), rules_for_failure(kind)));
    return json_pack("{s{ss ss so}}", "driver", "name", "cuemu", "version", CUEMU_VERSION, "rules",
                     rules);
}

/* Takes the text. */
static void notify(json_t *notifications, const char *level, char *text)
{
    json_part_append(notifications, json_pack("{ss so}", "level", level, "message", message(text)));
    free(text);
}

/* The results stand for all that there was to find, so a log must say when they are fewer.
 * Suppressed findings are only counted: GitHub opens an alert even for a result that is marked. */
static json_t *invocation(const struct report *report)
{
    json_t *const notifications = json_array();
    if (report->dropped)
        notify(notifications, "warning",
               alloc_format("Reports left out past the limit of %d findings: %" PRIu64 ".",
                            FINDINGS_KEPT, report->dropped));
    for (size_t i = 0; i < report->missing.unchecked_count; i++) {
        const struct unchecked *const gap = &report->missing.unchecked[i];
        notify(notifications, report->strict ? "error" : "warning",
               alloc_format("unchecked[%s]: %s", finding_kind_name(gap->check), gap->reason));
    }
    if (report->suppressed_count)
        notify(notifications, "note",
               alloc_format("Findings suppressed: %zu.", report->suppressed_count));
    return json_pack("{sb so}", "executionSuccessful", !report->incomplete,
                     "toolExecutionNotifications", notifications);
}

char *export_sarif(const struct report *report)
{
    char *const folder = realpath(report->root ? report->root : ".", NULL);
    char *const root = alloc_format("%s/", folder && strcmp(folder, "/") != 0 ? folder : "");
    json_t *const results = json_array();
    for (size_t i = 0; i < report->count; i++)
        json_part_append(results, finding_result(report, report->findings[i], root));
    for (size_t i = 0; i < report->failure_count; i++)
        json_part_append(results, failure_result(report, &report->failures[i], root));
    struct text root_uri = {0};
    text_add(&root_uri, "file://");
    add_encoded(&root_uri, root);
    json_t *const run =
        json_pack("{so s[o] s{s{ss}} ss so}", "tool", tool(), "invocations", invocation(report),
                  "originalUriBaseIds", "SRCROOT", "uri", root_uri.data, "columnKind",
                  "unicodeCodePoints", "results", results);
    text_free(&root_uri);
    free(root);
    free(folder);
    return json_part_dump(
        json_pack("{ss ss s[o]}", "$schema", schema, "version", "2.1.0", "runs", run));
}
