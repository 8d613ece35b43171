#include "cli/survey.h"

#include "base/alloc.h"
#include "cli/message.h"
#include "report/render.h"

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

void survey_catch_interrupt(void)
{
    if (signal(SIGINT, on_interrupt) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
}

bool survey_was_interrupted(void)
{
    return was_interrupted;
}

bool survey_next(struct survey *survey)
{
    const struct run_options *options = survey->options;
    survey->differing += survey->seed_differs;
    survey->seed_differs = false;
    survey->next +=
        survey->next < options->schedule_count && options->first_seed + survey->next == 0;
    bool has_more =
        survey->next < options->schedule_count && !survey->is_interrupted && !was_interrupted;
    if (has_more) {
        survey->seed = options->first_seed + survey->next++;
        survey->tried++;
    }
    if (render_wants_colour(stderr)) {
        fputs("\r\033[K", stderr);
        if (has_more)
            fprintf(stderr, "schedule %" PRIu64 " of %" PRIu64 "\r", survey->next,
                    options->schedule_count);
    }
    return has_more;
}

struct variation *survey_note(struct survey *survey, bool is_harmless, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&text, format, arguments);
    va_end(arguments);
    const char *what = intern(text.data);
    text_free(&text);
    size_t index = 0;
    while (index < survey->variation_count && survey->variations[index].what != what)
        index++;
    bool is_new = index == survey->variation_count;
    if (is_new)
        *APPEND(survey->variations, survey->variation_count) =
            (struct variation){.what = what, .is_harmless = is_harmless};
    struct variation *variation = &survey->variations[index];
    if (variation->last_seed != survey->seed) {
        if (variation->seed_count < SEEDS_LISTED)
            variation->seeds[variation->seed_count] = survey->seed;
        variation->seed_count++;
        variation->last_seed = survey->seed;
    }
    survey->seed_differs |= !is_harmless;
    return is_new ? variation : NULL;
}

const char *survey_finding_name(const char *severity, const char *kind, struct place place,
                                struct place other)
{
    int order = place.file && other.file ? strcmp(place.file, other.file) : 0;
    if (order == 0 && other.file)
        order = (place.line > other.line) - (place.line < other.line);
    struct text name = {0};
    text_addf(&name, "%s[%s] at ", severity, kind);
    render_place(&name, order > 0 ? other : place);
    if (order != 0) {
        text_add(&name, " and ");
        render_place(&name, order > 0 ? place : other);
    }
    const char *kept = intern(name.data);
    text_free(&name);
    return kept;
}

static bool has_word(const struct words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return true;
    return false;
}

void survey_compare_findings(struct survey *survey, const struct words *reference,
                             const struct words *names, const struct words *messages)
{
    for (size_t i = 0; i < names->count; i++) {
        if (has_word(reference, names->items[i]))
            continue;
        struct variation *variation = survey_note(survey, false, "%s appears", names->items[i]);
        if (variation)
            text_addf(&variation->example, "  %s\n", messages->items[i]);
    }
    for (size_t i = 0; i < reference->count; i++)
        if (!has_word(names, reference->items[i]))
            survey_note(survey, false, "%s is gone", reference->items[i]);
}

static const char *end_of_line(const struct text *text, const char *line)
{
    const char *end = text_string(text) + text->length, *newline = memchr(line, '\n', end - line);
    return newline ? newline : end;
}

/* A sum over the lines, so their order does not matter. */
static uint64_t hash_lines(const struct text *text)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < text->length; at++) {
        uint64_t hash = 1;
        for (; at < text->length && text->data[at] != '\n'; at++)
            hash = hash_number(hash, (unsigned char)text->data[at]);
        sum += hash_number(hash, 0);
    }
    return sum;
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

void survey_compare_output(struct survey *survey, const struct text *reference,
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
    if (hash_lines(reference) == hash_lines(output)) {
        survey_note(survey, true, "the output has the same lines in another order");
        return;
    }
    struct variation *variation = survey_note(survey, false, "the output differs");
    if (!variation)
        return;
    text_addf(&variation->example, "  from line %zu on:\n", line);
    add_line(&variation->example, reference, start, 0);
    add_line(&variation->example, output, start, survey->seed);
}

static void describe(const struct survey *survey, const struct variation *variation,
                     struct text *text)
{
    text_addf(text, "%s: %s under seed%s ", variation->is_harmless ? "note" : "error[schedule]",
              variation->what, text_plural(variation->seed_count));
    for (uint64_t i = 0; i < variation->seed_count && i < SEEDS_LISTED; i++)
        text_addf(text, "%s%" PRIu64, i ? ", " : "", variation->seeds[i]);
    if (variation->seed_count > SEEDS_LISTED)
        text_addf(text, " and %" PRIu64 " more", variation->seed_count - SEEDS_LISTED);
    text_addf(text, "\n%s", text_string(&variation->example));
    if (!variation->is_harmless) {
        text_add(text, "help: to replay it:\n  ");
        run_options_replay(survey->options, "run", variation->seeds[0], variation->flags.data,
                           text);
        text_add(text, "\n");
    }
    text_add(text, "\n");
}

bool survey_finish(struct survey *survey)
{
    struct text text = {0};
    for (size_t i = 0; i < survey->variation_count; i++) {
        describe(survey, &survey->variations[i], &text);
        text_free(&survey->variations[i].example);
        text_free(&survey->variations[i].flags);
    }
    message_print(text_string(&text));
    text_free(&text);
    free(survey->variations);
    uint64_t tried = survey->tried - (survey->is_interrupted && survey->tried > 0);
    const char *ending =
        survey->is_interrupted || was_interrupted ? "; the search was cut short" : "";
    if (survey->differing > 0)
        message_line("%" PRIu64 " schedules tried: %" PRIu64 " differ%s from seed 0%s", tried + 1,
                     survey->differing, survey->differing == 1 ? "s" : "", ending);
    else
        message_line("%" PRIu64 " schedule%s tried: results and findings are the same in each%s",
                     tried + 1, text_plural(tried + 1), ending);
    return survey->differing == 0;
}
