#include "job/schedules.h"

#include "base/alloc.h"
#include "data/compare_lines.h"
#include "report/render.h"
#include "session/message.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_OF_A_LINE = 160 };

static volatile sig_atomic_t was_interrupted;

static void on_interrupt(int number)
{
    (void)number;
    was_interrupted = 1;
}

void schedules_catch_interrupt(void)
{
    if (signal(SIGINT, on_interrupt) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
}

bool schedules_was_interrupted(void)
{
    return was_interrupted;
}

bool schedules_next(struct schedules *schedules)
{
    schedules->differing += schedules->seed_differs;
    schedules->seed_differs = false;
    const bool has_more =
        !schedules->is_interrupted && !was_interrupted && seeds_next(&schedules->seeds);
    schedules->tried += has_more;
    if (render_wants_colour(stderr)) {
        fputs("\r\033[K", stderr);
        if (has_more)
            fprintf(stderr, "schedule %" PRIu64 " of %" PRIu64 "\r", schedules->seeds.position,
                    schedules->seeds.count);
    }
    return has_more;
}

struct variation *schedules_note(struct schedules *schedules, bool is_harmless, const char *format,
                                 ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    const char *what = intern(text.data);
    text_free(&text);
    size_t index = 0;
    while (index < schedules->variation_count && schedules->variations[index].what != what)
        index++;
    bool is_new = index == schedules->variation_count;
    if (is_new)
        *APPEND(schedules->variations, schedules->variation_count) =
            (struct variation){.what = what, .is_harmless = is_harmless};
    struct variation *variation = &schedules->variations[index];
    if (variation->last_seed != schedules->seeds.current) {
        if (variation->seed_count < SEEDS_LISTED)
            variation->seeds[variation->seed_count] = schedules->seeds.current;
        variation->seed_count++;
        variation->last_seed = schedules->seeds.current;
    }
    schedules->seed_differs |= !is_harmless;
    return is_new ? variation : NULL;
}

/* How a finding is known across seeds: "error[race] at k.c:4 and k.c:7". Interned. Which of a
 * race's two places a report blames depends on the order. */
static const char *finding_identity(const struct finding *finding)
{
    const struct place place = finding->place;
    struct place other = {0};
    for (size_t i = 0; i < finding->related_count; i++)
        if (strcmp(finding->related[i].role, "other-access") == 0)
            other = finding->related[i].place;
    int order = place.file && other.file ? strcmp(place.file, other.file) : 0;
    if (order == 0 && other.file)
        order = (place.line > other.line) - (place.line < other.line);
    struct text name = {0};
    text_addf(&name, "%s[%s] at ", finding->severity == SEVERITY_ERROR ? "error" : "warning",
              finding_kind_name(finding->kind));
    render_place(&name, order > 0 ? other : place);
    if (order != 0) {
        text_add(&name, " and ");
        render_place(&name, order > 0 ? place : other);
    }
    const char *kept = intern(name.data);
    text_free(&name);
    return kept;
}

/* The first findings of a list that no rule hides, by name. */
static struct map name_findings(const struct schedules *schedules,
                                const struct finding_list *findings, size_t count)
{
    struct map names = {0};
    for (size_t i = 0; i < count; i++)
        if (!suppressions_match(&schedules->session->suppressions, findings->items[i]))
            map_put(&names, (uintptr_t)finding_identity(findings->items[i]), findings->items[i]);
    return names;
}

static void note_if_alone(struct schedules *schedules, const struct finding *finding,
                          const struct map *others, bool is_new)
{
    const char *const name = finding_identity(finding);
    if (map_get(others, (uintptr_t)name) ||
        suppressions_match(&schedules->session->suppressions, finding))
        return;
    struct variation *const variation =
        schedules_note(schedules, false, "%s %s", name, is_new ? "appears" : "is gone");
    if (variation)
        variation->place = finding->place;
    if (variation && is_new)
        text_addf(&variation->example, "  %s\n", finding->message);
}

void schedules_set_reference(struct schedules *schedules)
{
    const struct finding_list *const reference = &schedules->session->device->findings;
    schedules->seeds = (struct seeds){.first = schedules->request->first_seed,
                                      .count = schedules->request->schedule_count,
                                      .reference = 0};
    schedules->reference_count = reference->count;
    for (size_t i = 0; i < reference->count; i++)
        map_put(&schedules->gathered, (uintptr_t)finding_identity(reference->items[i]), schedules);
}

static void keep_if_new(struct schedules *schedules, struct finding *finding)
{
    const char *const name = finding_identity(finding);
    if (map_put(&schedules->gathered, (uintptr_t)name, schedules))
        return;
    struct finding *const taken = alloc_zeroed(1, sizeof *taken);
    *taken = *finding;
    *finding = (struct finding){0};
    taken->fold_key = hash_string(schedules->seeds.current, name);
    finding_note(taken, "seed 0 does not show this; it was found with --seed %" PRIu64,
                 schedules->seeds.current);
    finding_list_add(&schedules->session->device->findings, taken);
}

void schedules_take_findings(struct schedules *schedules, struct finding_list *findings)
{
    struct finding_list *const all = &schedules->session->device->findings;
    struct map reference = name_findings(schedules, all, schedules->reference_count);
    struct map current = name_findings(schedules, findings, findings->count);
    for (size_t i = 0; i < findings->count; i++)
        note_if_alone(schedules, findings->items[i], &reference, true);
    for (size_t i = 0; i < schedules->reference_count; i++)
        note_if_alone(schedules, all->items[i], &current, false);
    map_free(&reference, NULL);
    map_free(&current, NULL);
    for (size_t i = 0; i < findings->count; i++)
        keep_if_new(schedules, findings->items[i]);
    for (size_t i = 0; i < findings->unchecked_count; i++)
        finding_list_add_unchecked(all, findings->unchecked[i].check,
                                   findings->unchecked[i].reason);
}

static const char *end_of_line(const struct text *text, const char *line)
{
    const char *end = text_string(text) + text->length, *newline = memchr(line, '\n', end - line);
    return newline ? newline : end;
}

static bool have_same_lines(const struct text *a, const struct text *b)
{
    const struct line_rules exact = {.tolerance = &(struct tolerance){0}};
    struct text unwanted = {0};
    const bool are_same = compare_lines("", a, b, &exact, &unwanted);
    text_free(&unwanted);
    return are_same;
}

static void add_line(struct text *out, const struct text *text, size_t start, uint64_t seed)
{
    const char *line = text_string(text) + start;
    size_t length = end_of_line(text, line) - line;
    text_addf(out, "  seed %" PRIu64 ": ", seed);
    if (start == text->length)
        text_add(out, "(the output ends)\n");
    else
        text_addf(out, "%.*s\n", length < SHOWN_OF_A_LINE ? (int)length : SHOWN_OF_A_LINE, line);
}

void schedules_compare_output(struct schedules *schedules, const struct text *reference,
                              const struct text *output)
{
    size_t at = 0, start = 0, line = 1;
    for (; at < reference->length && at < output->length && reference->data[at] == output->data[at];
         at++) {
        if (reference->data[at] == '\n') {
            start = at + 1;
            line++;
        }
    }
    if (at == reference->length && at == output->length)
        return;
    /* A GPU promises no order among the lines that threads print. */
    if (have_same_lines(reference, output)) {
        schedules_note(schedules, true, "the output has the same lines in another order");
        return;
    }
    struct variation *variation = schedules_note(schedules, false, "the output differs");
    if (!variation)
        return;
    text_addf(&variation->example, "  from line %zu on:\n", line);
    add_line(&variation->example, reference, start, 0);
    add_line(&variation->example, output, start, schedules->seeds.current);
}

static void format_variation(const struct schedules *schedules, const struct variation *variation,
                             struct text *text)
{
    text_addf(text, "%s under seed%s ", variation->what, text_plural(variation->seed_count));
    for (uint64_t i = 0; i < variation->seed_count && i < SEEDS_LISTED; i++)
        text_addf(text, "%s%" PRIu64, i ? ", " : "", variation->seeds[i]);
    if (variation->seed_count > SEEDS_LISTED)
        text_addf(text, " and %" PRIu64 " more", variation->seed_count - SEEDS_LISTED);
    text_addf(text, "\n%s", text_string(&variation->example));
    if (!variation->is_harmless) {
        text_add(text, "help: to replay it:\n  ");
        request_replay(schedules->request, "run", variation->seeds[0], variation->flags.data, text);
        text_add(text, "\n");
    }
}

void schedules_finish(struct schedules *schedules)
{
    struct text text = {0};
    for (size_t i = 0; i < schedules->variation_count; i++) {
        struct variation *const variation = &schedules->variations[i];
        struct text description = {0};
        format_variation(schedules, variation, &description);
        text_addf(&text, "%s: %s\n", variation->is_harmless ? "note" : "error[schedule]",
                  description.data);
        if (!variation->is_harmless)
            session_fail(schedules->session, FAILURE_SCHEDULE, variation->place, description.data);
        text_free(&description);
        text_free(&variation->example);
        text_free(&variation->flags);
    }
    map_free(&schedules->gathered, NULL);
    message_print(text_string(&text));
    text_free(&text);
    free(schedules->variations);
    uint64_t tried = schedules->tried - (schedules->is_interrupted && schedules->tried > 0);
    const char *ending =
        schedules->is_interrupted || was_interrupted ? "; the search was cut short" : "";
    if (schedules->differing > 0)
        message_line("%" PRIu64 " schedules tried: %" PRIu64 " differ%s from seed 0%s", tried + 1,
                     schedules->differing, schedules->differing == 1 ? "s" : "", ending);
    else
        message_line("%" PRIu64 " schedule%s tried: results and findings are the same in each%s",
                     tried + 1, text_plural(tried + 1), ending);
}
