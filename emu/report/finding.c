#include "report/finding.h"

#include "base/alloc.h"
#include "base/text.h"
#include "report/suppress.h"

#include <stdlib.h>
#include <string.h>

static const char *const kind_names[FINDING_KIND_COUNT] = {
    [FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
    [FINDING_MISALIGNED] = "misaligned",
    [FINDING_USE_AFTER_FREE] = "use-after-free",
    [FINDING_NULL_POINTER] = "null-pointer",
    [FINDING_INVALID_POINTER] = "invalid-pointer",
    [FINDING_UNINITIALIZED] = "uninitialized",
    [FINDING_RACE] = "race",
    [FINDING_BARRIER_DIVERGENCE] = "barrier-divergence",
    [FINDING_WARP_MASK] = "warp-mask",
    [FINDING_DEADLOCK] = "deadlock",
    [FINDING_STEP_LIMIT] = "step-limit",
    [FINDING_LAUNCH_CONFIG] = "launch-config",
    [FINDING_API_MISUSE] = "api-misuse",
    [FINDING_ASSERT] = "assert",
    [FINDING_STACK_OVERFLOW] = "stack-overflow",
    [FINDING_FORMAT] = "format",
    [FINDING_ARITHMETIC] = "arithmetic",
    [FINDING_NAN] = "nan",
    [FINDING_LEAK] = "leak",
};

const char *finding_kind_name(enum finding_kind kind)
{
    return kind_names[kind];
}

bool finding_kind_parse(const char *name, enum finding_kind *kind)
{
    for (int i = 0; i < FINDING_KIND_COUNT; i++) {
        if (strcmp(name, kind_names[i]) == 0) {
            *kind = (enum finding_kind)i;
            return true;
        }
    }
    return false;
}

const char *finding_space_name(enum cuemu_space space)
{
    static const char *const names[] = {
        [CUEMU_SPACE_GLOBAL] = "global",     [CUEMU_SPACE_SHARED] = "shared",
        [CUEMU_SPACE_CONSTANT] = "constant", [CUEMU_SPACE_LOCAL] = "local",
        [CUEMU_SPACE_HOST] = "host",
    };
    return names[space];
}

const char *finding_access_name(enum access_kind access)
{
    static const char *const names[] = {
        [ACCESS_READ] = "read", [ACCESS_WRITE] = "write", [ACCESS_ATOMIC] = "atomic"};
    return names[access];
}

__attribute__((format(printf, 1, 0))) static char *formatted(const char *format, va_list arguments)
{
    struct text text = {0};
    text_addv(&text, format, arguments);
    return text_take(&text);
}

struct finding *finding_new(enum finding_kind kind, enum severity severity, struct place place,
                            const char *format, ...)
{
    struct finding *const finding = alloc_zeroed(1, sizeof *finding);
    *finding = (struct finding){.kind = kind, .severity = severity, .place = place, .count = 1};
    va_list arguments;
    va_start(arguments, format);
    finding->message = formatted(format, arguments);
    va_end(arguments);
    return finding;
}

struct related *finding_relate(struct finding *finding, const char *role, struct place place,
                               const char *format, ...)
{
    struct related *const related = APPEND(finding->related, finding->related_count);
    *related = (struct related){.role = role, .place = place};
    va_list arguments;
    va_start(arguments, format);
    related->message = formatted(format, arguments);
    va_end(arguments);
    return related;
}

void finding_note(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *APPEND(finding->notes, finding->note_count) = formatted(format, arguments);
    va_end(arguments);
}

void finding_free(struct finding *finding)
{
    if (!finding)
        return;
    for (size_t i = 0; i < finding->related_count; i++)
        free(finding->related[i].message);
    for (size_t i = 0; i < finding->note_count; i++)
        free(finding->notes[i]);
    free(finding->related);
    free(finding->notes);
    free(finding->callers);
    free(finding->message);
    free(finding->label);
    free(finding->hardware);
    free(finding->hint);
    free(finding);
}

static uint64_t key_of(const struct finding *finding)
{
    if (finding->fold_key)
        return finding->fold_key;
    uint64_t key = hash_string(hash_number(finding->kind, finding->access), finding->kernel);
    key = hash_number(hash_string(key, finding->place.file), finding->place.line);
    /* With no line to go by, only equal messages are taken for one finding. */
    return finding->place.file ? key : hash_string(key, finding->message);
}

struct finding *finding_list_add(struct finding_list *list, struct finding *finding)
{
    const uint64_t key = key_of(finding);
    struct finding *const first = map_get(&list->by_key, key);
    if (first && first->severity >= finding->severity) {
        first->count += finding->count;
        finding_free(finding);
        return first;
    }
    const bool is_error = finding->severity == SEVERITY_ERROR;
    if (!list->suppressions || !suppressions_match(list->suppressions, finding)) {
        if (list->errors + (is_error ? 0 : list->warnings) >= FINDINGS_KEPT) {
            list->dropped++;
            finding_free(finding);
            return NULL;
        }
        ++*(is_error ? &list->errors : &list->warnings);
    }
    *APPEND(list->items, list->count) = finding;
    map_put(&list->by_key, key, finding);
    return finding;
}

void finding_list_add_unchecked(struct finding_list *list, enum finding_kind check,
                                const char *reason)
{
    const struct unchecked gap = {.check = check, .reason = intern(reason)};
    for (size_t i = 0; i < list->unchecked_count; i++)
        if (list->unchecked[i].check == gap.check && list->unchecked[i].reason == gap.reason)
            return;
    *APPEND(list->unchecked, list->unchecked_count) = gap;
}

void finding_list_clear(struct finding_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        finding_free(list->items[i]);
    free(list->items);
    free(list->unchecked);
    map_free(&list->by_key, NULL);
    *list = (struct finding_list){.suppressions = list->suppressions};
}
