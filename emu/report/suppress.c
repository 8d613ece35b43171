#include "report/suppress.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "base/file.h"
#include "base/words.h"
#include "report/render.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static void free_rule(struct suppression *rule)
{
    free(rule->kind);
    free(rule->kernel);
    free(rule->file);
    free(rule->function);
}

static bool set_field(struct suppression *rule, const char *word, struct error *error)
{
    const struct {
        const char *prefix;
        char **pattern;
    } fields[] = {{"kind=", &rule->kind},
                  {"kernel=", &rule->kernel},
                  {"file=", &rule->file},
                  {"function=", &rule->function}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const size_t length = strlen(fields[i].prefix);
        if (strncmp(word, fields[i].prefix, length) != 0)
            continue;
        if (*fields[i].pattern)
            return FAIL(error, "%s comes twice; write each rule on a line of its own",
                        fields[i].prefix);
        if (!word[length])
            return FAIL(error, "%s lacks a pattern", word);
        *fields[i].pattern = alloc_string(word + length);
        return true;
    }
    return FAIL(error,
                "'%s' is none of kind=, kernel=, file= and function=\n"
                "A rule looks like this: kind=race kernel=histogram",
                word);
}

static bool check_kind(const char *pattern, struct error *error)
{
    struct text names = {0};
    bool matches = false;
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        matches = matches || fnmatch(pattern, finding_kind_name(kind), 0) == 0;
        text_addf(&names, "%s%s", kind ? ", " : "", finding_kind_name(kind));
    }
    if (!matches)
        error_set(error, "there is no kind '%s'; the kinds are %s", pattern, names.data);
    text_free(&names);
    return matches;
}

static bool add_rule(struct suppressions *suppressions, const char *line, const char *path,
                     unsigned number, struct error *error)
{
    struct words words = {0};
    bool good = words_split(&words, line, error);
    if (good && words.count) {
        struct suppression *const rule = APPEND(suppressions->rules, suppressions->count);
        *rule = (struct suppression){.path = intern(path), .line = number};
        for (size_t i = 0; good && i < words.count; i++)
            good = set_field(rule, words.items[i], error);
        good = good && (!rule->kind || check_kind(rule->kind, error));
    }
    words_free(&words);
    if (!good && error)
        error_set(error, "%s:%u: %s", path, number, error->message);
    return good;
}

bool suppressions_load(struct suppressions *suppressions, const char *path, struct error *error)
{
    size_t size = 0;
    char *const contents = file_read(path, &size, error);
    if (!contents)
        return false;
    bool good = strlen(contents) == size || FAIL(error, "%s is no text file in UTF-8", path);
    const size_t count_before = suppressions->count;
    char *rest = contents + (strncmp(contents, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (unsigned number = 1; good && rest; number++)
        good = add_rule(suppressions, strsep(&rest, "\n"), path, number, error);
    while (!good && suppressions->count > count_before)
        free_rule(&suppressions->rules[--suppressions->count]);
    free(contents);
    return good;
}

static bool name_matches(const char *pattern, const char *name)
{
    return !pattern || (name && cxx_name_matches_pattern(name, pattern));
}

/* The pattern may leave out leading folders, which differ from one checkout to the next. */
static bool file_matches(const char *pattern, struct place place)
{
    if (!pattern || !place.file)
        return !pattern;
    char *const path = render_source_path(place);
    bool matches = fnmatch(pattern, path, 0) == 0;
    for (const char *slash = path; !matches && (slash = strchr(slash, '/'));)
        matches = fnmatch(pattern, ++slash, 0) == 0;
    free(path);
    return matches;
}

/* Callers do not count: findings reached through different callers are folded into one. */
const struct suppression *suppressions_match(const struct suppressions *suppressions,
                                             const struct finding *finding)
{
    for (size_t i = 0; i < suppressions->count; i++) {
        const struct suppression *const rule = &suppressions->rules[i];
        if (name_matches(rule->kind, finding_kind_name(finding->kind)) &&
            name_matches(rule->kernel, finding->kernel) &&
            name_matches(rule->function, finding->place.function) &&
            file_matches(rule->file, finding->place))
            return rule;
    }
    return NULL;
}

void suppressions_free(struct suppressions *suppressions)
{
    for (size_t i = 0; i < suppressions->count; i++)
        free_rule(&suppressions->rules[i]);
    free(suppressions->rules);
    *suppressions = (struct suppressions){0};
}
