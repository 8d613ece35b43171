/* json.c - cuemu's own JSON. */
#include "report/export.h"

#include "report/json_parts.h"

#include <inttypes.h>

static void set_number(json_t *object, const char *key, uint64_t number)
{
    json_part_set(object, key, json_integer(number > INT64_MAX ? INT64_MAX : (json_int_t)number));
}

static void set_xyz(json_t *object, const char *key, struct xyz xyz)
{
    json_part_set(object, key,
                  json_pack("[III]", (json_int_t)xyz.x, (json_int_t)xyz.y, (json_int_t)xyz.z));
}

static void set_place(json_t *object, struct place place)
{
    json_part_set_text(object, "file", place.file);
    if (place.file)
        set_number(object, "line", place.line);
    if (place.file && place.first_column)
        set_number(object, "column", place.first_column);
    json_part_set_text(object, "function", place.function);
}

static json_t *related_array(const struct finding *finding)
{
    json_t *const array = json_array();
    for (size_t i = 0; i < finding->related_count; i++) {
        const struct related *const related = &finding->related[i];
        json_t *const object = json_object();
        json_part_set_text(object, "role", related->role);
        json_part_set_text(object, "message", related->message);
        set_place(object, related->place);
        if (related->has_thread) {
            set_xyz(object, "block", related->block);
            set_xyz(object, "thread", related->thread);
        }
        json_part_append(array, object);
    }
    return array;
}

static void set_access(json_t *object, const struct finding *finding)
{
    json_part_set_text(object, "space", finding_space_name(finding->space));
    json_part_set_text(object, "access", finding_access_name(finding->access));
    if (finding->size)
        set_number(object, "size", finding->size);
    if (finding->address) {
        char address[24];
        snprintf(address, sizeof address, "0x%" PRIx64, finding->address);
        json_part_set_text(object, "address", address);
    }
    json_part_set_text(object, "object", finding->object);
    if (finding->object || finding->object_size)
        set_number(object, "object_size", finding->object_size);
}

static void set_lists(json_t *object, const struct finding *finding)
{
    json_t *const callers = json_array();
    for (size_t i = 0; i < finding->caller_count; i++) {
        json_t *const caller = json_object();
        set_place(caller, finding->callers[i]);
        json_part_append(callers, caller);
    }
    json_t *const notes = json_array();
    for (size_t i = 0; i < finding->note_count; i++)
        json_part_append(notes, json_part_text(finding->notes[i]));
    json_part_set(object, "callers", callers);
    json_part_set(object, "related", related_array(finding));
    json_part_set(object, "notes", notes);
}

static json_t *finding_object(const struct report *report, const struct finding *finding)
{
    json_t *const object = json_object();
    json_part_set_text(object, "kind", finding_kind_name(finding->kind));
    json_part_set_text(object, "severity", report_is_error(report, finding) ? "error" : "warning");
    json_part_set_text(object, "message", finding->message);
    json_part_set_text(object, "label", finding->label);
    json_part_set_text(object, "hardware", finding->hardware);
    json_part_set_text(object, "hint", finding->hint ? finding->hint : "");
    json_part_set_text(object, "kernel", finding->kernel);
    if (finding->launch)
        set_number(object, "launch", finding->launch);
    set_place(object, finding->place);
    if (finding->has_thread) {
        set_xyz(object, "block", finding->block);
        set_xyz(object, "thread", finding->thread);
    }
    set_number(object, "count", finding->count);
    set_access(object, finding);
    set_lists(object, finding);
    return object;
}

static json_t *failure_array(const struct report *report)
{
    json_t *const array = json_array();
    for (size_t i = 0; i < report->failure_count; i++) {
        json_t *const object = json_object();
        json_part_set_text(object, "kind", failure_kind_name(report->failures[i].kind));
        json_part_set_text(object, "message", report->failures[i].message);
        set_place(object, report->failures[i].place);
        json_part_append(array, object);
    }
    return array;
}

static json_t *unchecked_array(const struct finding_list *list)
{
    json_t *const array = json_array();
    for (size_t i = 0; i < list->unchecked_count; i++) {
        json_t *const object = json_object();
        json_part_set_text(object, "check", finding_kind_name(list->unchecked[i].check));
        json_part_set_text(object, "reason", list->unchecked[i].reason);
        json_part_append(array, object);
    }
    return array;
}

char *export_json(const struct report *report)
{
    json_t *const findings = json_array();
    for (size_t i = 0; i < report->count; i++)
        json_part_append(findings, finding_object(report, report->findings[i]));
    json_t *const document = json_object();
    set_number(document, "version", 1);
    json_part_set(document, "findings", findings);
    if (report->failure_count)
        json_part_set(document, "failures", failure_array(report));
    if (report->missing.unchecked_count)
        json_part_set(document, "unchecked", unchecked_array(&report->missing));
    if (report->suppressed_count)
        set_number(document, "suppressed", report->suppressed_count);
    if (report->dropped)
        set_number(document, "dropped", report->dropped);
    if (report->incomplete)
        json_part_set(document, "incomplete", json_true());
    return json_part_dump(document);
}

bool export_is_report_file(const char *path)
{
    json_t *const document = json_load_file(path, 0, NULL);
    const bool is_report =
        json_object_get(document, "version") &&
        (json_object_get(document, "findings") || json_object_get(document, "runs"));
    json_decref(document);
    return is_report;
}
