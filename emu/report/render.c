#include "report/render.h"

#include "report/paint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CALLERS_SHOWN = 12 };

bool render_wants_colour(FILE *stream)
{
    const char *const no_colour = getenv("NO_COLOR");
    const char *const terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(no_colour && *no_colour) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

/* Later lines are indented, so that no text can pass for the start of another report. */
static void add_indented(struct text *out, const char *string, int indent)
{
    struct text safe = {0};
    render_safe(&safe, string);
    for (const char *at = text_string(&safe); *at;) {
        const size_t length = strcspn(at, "\n");
        text_add_bytes(out, at, length);
        at += length;
        if (*at && *++at)
            text_addf(out, "\n%*s", indent, "");
    }
    text_free(&safe);
}

void render_place(struct text *out, struct place place)
{
    add_indented(out, place.file ? place.file : "an unknown place", 2);
    if (place.file && place.line)
        text_addf(out, ":%u", place.line);
}

static void render_headline(struct text *out, const struct finding *finding, bool colour)
{
    const bool is_error = finding->severity == SEVERITY_ERROR;
    paint(out, is_error ? PAINT_ERROR : PAINT_WARNING, colour);
    text_addf(out, "%s[%s]", is_error ? "error" : "warning", finding_kind_name(finding->kind));
    paint(out, PAINT_PLAIN ";" PAINT_STRONG, colour);
    text_add(out, ": ");
    add_indented(out, finding->message, 2);
    paint(out, PAINT_PLAIN, colour);
    text_add(out, "\n");
}

static void add_remark(struct text *out, const char *tag, const char *code, const char *message,
                       bool colour)
{
    if (!message)
        return;
    paint(out, code, colour);
    text_addf(out, "%s:", tag);
    paint(out, PAINT_PLAIN, colour);
    text_add(out, " ");
    add_indented(out, message, (int)strlen(tag) + 2);
    text_add(out, "\n");
}

/* Starts the next item of the line that says where and who. */
static struct text *next_item(struct text *line)
{
    text_add(line, line->length ? ", " : "  ");
    return line;
}

static void add_thread(struct text *line, struct xyz block, struct xyz thread)
{
    text_addf(next_item(line), "block " XYZ_FORMAT ", thread " XYZ_FORMAT, XYZ_ARGUMENTS(block),
              XYZ_ARGUMENTS(thread));
}

static void end_line(struct text *out, struct text *line)
{
    if (line->length)
        text_addf(out, "%s\n", line->data);
    text_free(line);
}

static void add_function(struct text *line, const char *function)
{
    if (!function)
        return;
    text_add(line, " in ");
    add_indented(line, function, 2);
}

/* A site spells a template's instance with or without its arguments. */
static bool is_in_kernel_itself(const struct finding *finding)
{
    return finding->kernel && finding->place.function &&
           (finding->caller_count == 0 || strcmp(finding->kernel, finding->place.function) == 0);
}

static bool is_one_of_several_launches(const struct finding *finding)
{
    for (size_t i = 0; i < finding->related_count; i++)
        if (strcmp(finding->related[i].role, "launch") == 0)
            return finding->launch > 0;
    return finding->launch > 1;
}

static void add_whereabouts(struct text *out, const struct finding *finding)
{
    struct text line = {0};
    if (finding->place.file) {
        render_place(next_item(&line), finding->place);
        if (!is_in_kernel_itself(finding))
            add_function(&line, finding->place.function);
    }
    if (finding->kernel) {
        text_add(next_item(&line), "kernel ");
        add_indented(&line, finding->kernel, 2);
    }
    if (is_one_of_several_launches(finding))
        text_addf(next_item(&line), "launch %" PRIu64, finding->launch);
    if (finding->has_thread)
        add_thread(&line, finding->block, finding->thread);
    end_line(out, &line);
}

static bool same_line(struct place a, struct place b)
{
    return a.file == b.file && a.line == b.line;
}

static void add_callers(struct text *out, const struct finding *finding)
{
    size_t at = 0;
    for (int shown = 0; at < finding->caller_count && shown < CALLERS_SHOWN; shown++) {
        const struct place caller = finding->callers[at];
        size_t repeats = 0;
        for (; at < finding->caller_count && same_line(finding->callers[at], caller); at++)
            repeats++;
        text_add(out, "  called from ");
        render_place(out, caller);
        add_function(out, caller.function);
        if (repeats > 1)
            text_addf(out, " (%zu times)", repeats);
        text_add(out, "\n");
    }
    if (at < finding->caller_count)
        text_addf(out, "  and %zu more call%s\n", finding->caller_count - at,
                  text_plural(finding->caller_count - at));
}

static void add_related(struct text *out, const struct related *related, bool colour)
{
    add_remark(out, "note", PAINT_NOTE, related->message, colour);
    struct text line = {0};
    if (related->place.file)
        render_place(next_item(&line), related->place);
    if (related->has_thread)
        add_thread(&line, related->block, related->thread);
    end_line(out, &line);
    render_source(out, related->place, NULL, colour);
}

static void add_count(struct text *out, const struct finding *finding, bool colour)
{
    if (finding->count < 2)
        return;
    char sentence[96];
    snprintf(sentence, sizeof sentence,
             finding->has_thread ? "%" PRIu64 " threads do this; the first is shown."
                                 : "this happens %" PRIu64 " times; the first is shown.",
             finding->count);
    add_remark(out, "note", PAINT_NOTE, sentence, colour);
}

void render_finding(struct text *out, const struct finding *finding, bool colour)
{
    render_headline(out, finding, colour);
    add_whereabouts(out, finding);
    if (!render_source(out, finding->place, finding->label, colour) && finding->label) {
        text_add(out, "  ");
        add_indented(out, finding->label, 2);
        text_add(out, "\n");
    }
    add_callers(out, finding);
    for (size_t i = 0; i < finding->related_count; i++)
        add_related(out, &finding->related[i], colour);
    for (size_t i = 0; i < finding->note_count; i++)
        add_remark(out, "note", PAINT_NOTE, finding->notes[i], colour);
    add_count(out, finding, colour);
    add_remark(out, "hardware", PAINT_NOTE, finding->hardware, colour);
    add_remark(out, "help", PAINT_HELP, finding->hint, colour);
}
