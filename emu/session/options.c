#include "session/options.h"

#include "base/alloc.h"
#include "base/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_JOBS = 1024, MAX_MULTIPROCESSORS = 1024 };

void options_init(struct options *options)
{
    *options = (struct options){.device = device_default_options()};
}

void options_free(struct options *options)
{
    free((void *)options->device.only_blocks);
    free(options->json_path);
    free(options->sarif_path);
    free(options->suppressions_path);
    options_init(options);
}

static bool apply_check(uint32_t *checks, const char *word, struct error *error)
{
    enum finding_kind kind;
    if (strcmp(word, "all") == 0) {
        *checks |= CHECKS_DEFAULT;
    } else if (strcmp(word, "none") == 0) {
        *checks = 0;
    } else if (finding_kind_parse(word, &kind)) {
        *checks |= 1U << kind;
    } else if (strncmp(word, "no-", 3) == 0 && finding_kind_parse(word + 3, &kind)) {
        *checks &= ~(1U << kind);
    } else {
        struct text names = {0};
        for (int i = 0; i < FINDING_KIND_COUNT; i++)
            text_addf(&names, "%s%s", i ? ", " : "", finding_kind_name(i));
        error_set(error, "--check has no kind '%s'; it takes all, none, no-KIND and these: %s",
                  word, names.data);
        text_free(&names);
        return false;
    }
    return true;
}

static bool set_checks(void *target, const struct flag *flag, const char *list, struct error *error)
{
    (void)flag;
    struct options *const options = target;
    /* "no-race" alone must not turn every other check off too. */
    uint32_t checks = strncmp(list, "no-", 3) == 0 ? CHECKS_DEFAULT : 0;
    char *const copy = alloc_string(list);
    bool good = true;
    for (char *rest = copy; good && rest;)
        good = apply_check(&checks, strsep(&rest, ","), error);
    free(copy);
    if (good)
        options->device.checks = checks;
    return good;
}

static bool read_range(char *word, struct block_range *range)
{
    const char *const first = strsep(&word, "-");
    return flags_parse_number("", first, 0, UINT64_MAX, &range->first, NULL) &&
           flags_parse_number("", word ? word : first, range->first, UINT64_MAX - 1, &range->last,
                              NULL);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct block_range *const a = left, *const b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static size_t merge_ranges(struct block_range *ranges, size_t count)
{
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (ranges[i].first > ranges[last].last + 1)
            ranges[++last] = ranges[i];
        else if (ranges[i].last > ranges[last].last)
            ranges[last].last = ranges[i].last;
    }
    return last + 1;
}

/* Reports name a block by its coordinates, which are easily pasted here. */
static bool are_coordinates(const struct block_range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ranges[i].first != ranges[i].last)
            return false;
    return count == 3 && ranges[0].first + ranges[1].first + ranges[2].first > 0 &&
           (ranges[2].first == 0 || ranges[0].first == ranges[1].first ||
            ranges[1].first == ranges[2].first || ranges[0].first == ranges[2].first);
}

static bool set_blocks(void *target, const struct flag *flag, const char *list, struct error *error)
{
    (void)flag;
    struct options *const options = target;
    struct block_range *ranges = NULL;
    size_t count = 0;
    char *const copy = alloc_string(list);
    char *rest = copy;
    bool good;
    do
        good = read_range(strsep(&rest, ","), APPEND(ranges, count));
    while (good && rest);
    free(copy);
    if (!good) {
        free(ranges);
        return FAIL(error,
                    "--only-blocks takes linear block indices and ascending ranges, such as "
                    "0,7,90-99, not '%s'",
                    list);
    }
    if (are_coordinates(ranges, count)) {
        free(ranges);
        return FAIL(error,
                    "--only-blocks takes linear indices, and '%s' looks like one block's "
                    "coordinates; give x + gridDim.x * (y + gridDim.y * z), or list blocks in "
                    "ascending order",
                    list);
    }
    free((void *)options->device.only_blocks);
    options->device.only_block_count = merge_ranges(ranges, count);
    options->device.only_blocks = ranges;
    return true;
}

static bool set_capability(void *target, const struct flag *flag, const char *value,
                           struct error *error)
{
    (void)flag;
    struct options *const options = target;
    const struct capability *const capability = capability_parse(value, error);
    if (!capability)
        return false;
    options->device.capability = capability;
    options->capability_given = true;
    return true;
}

#define SETS(member) FLAG_SETS(struct options, member)

const struct flag options_flags[] = {
    {"--cc", "X.Y", "whose rules apply (default: the target's -arch, else 9.0)",
     .set = set_capability, .is_replayed = true},
    {"--multiprocessors", "N", "how many the device has (default: as the largest card)",
     SETS(device.multiprocessors), .low = 1, .high = MAX_MULTIPROCESSORS, .is_replayed = true},
    {"--seed", "N", "the schedule: 0 ascends, 1 descends, others shuffle", SETS(device.seed),
     .high = UINT64_MAX},
    {"--jobs", "N", "worker threads; never changes any output", SETS(device.jobs), .low = 1,
     .high = MAX_JOBS},
    {"--check", "LIST", "kinds to look for: all, none, all,leak, all,no-race", .set = set_checks,
     .is_replayed = true},
    {"--strict", NULL, "make warnings errors", SETS(strict), .is_replayed = true},
    {"--max-steps", "N", "one thread's budget", SETS(device.max_steps), .low = 1, .high = INT64_MAX,
     .is_replayed = true},
    {"--only-blocks", "LIST", "run these blocks, by linear index: 0,7,90-99", .set = set_blocks,
     .is_replayed = true},
    {"--json", "FILE", "write the findings as JSON too", SETS(json_path)},
    {"--sarif", "FILE", "write the findings as SARIF too", SETS(sarif_path)},
    {"--suppressions", "FILE", "hide the findings that its rules match", SETS(suppressions_path),
     .is_replayed = true},
    {0},
};

static const struct flag *find_or_refuse(const char *word, struct error *error)
{
    const struct flag *const found = flags_find(options_flags, word);
    if (found)
        return found;
    struct text names = {0};
    for (const struct flag *flag = options_flags; flag->name; flag++)
        text_addf(&names, " %s", flag->name);
    error_set(error, "'%s' is no option here; these are:%s", word, names.data);
    text_free(&names);
    return NULL;
}

bool options_set(struct options *options, const char *name, const char *value, struct error *error)
{
    const struct flag *const flag = find_or_refuse(name, error);
    return flag && flags_apply(flag, options, value, error);
}

bool options_parse_string(struct options *options, const char *string, struct error *error)
{
    struct words words = {0};
    bool good = words_split(&words, string ? string : "", error);
    for (size_t at = 0; good && at < words.count;) {
        const struct flag *const flag = find_or_refuse(words.items[at], error);
        const int taken =
            flag ? flags_read(flag, options, (int)(words.count - at), words.items + at, error) : 0;
        good = taken > 0;
        at += (size_t)taken;
    }
    words_free(&words);
    return good;
}

static void add_option(struct text *out, const char *flag, const char *value)
{
    if (!value)
        return;
    words_quote(out, flag);
    words_quote(out, value);
}

static void add_number(struct text *out, const char *flag, uint64_t number, uint64_t usual)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    add_option(out, flag, number == usual ? NULL : digits);
}

static void add_checks(struct text *out, uint32_t checks)
{
    const bool has_most = 2 * __builtin_popcount(checks) > FINDING_KIND_COUNT;
    const uint32_t differing = checks ^ (has_most ? CHECKS_DEFAULT : 0);
    struct text list = {0};
    if (has_most || !checks)
        text_add(&list, has_most ? "all" : "none");
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (checks_include(differing, kind))
            text_addf(&list, "%s%s%s", list.length ? "," : "",
                      checks_include(checks, kind) ? "" : "no-", finding_kind_name(kind));
    add_option(out, "--check", checks == CHECKS_DEFAULT ? NULL : list.data);
    text_free(&list);
}

static void add_blocks(struct text *out, const struct device_options *device)
{
    struct text list = {0};
    for (size_t i = 0; i < device->only_block_count; i++) {
        text_addf(&list, "%s%" PRIu64, i ? "," : "", device->only_blocks[i].first);
        if (device->only_blocks[i].last != device->only_blocks[i].first)
            text_addf(&list, "-%" PRIu64, device->only_blocks[i].last);
    }
    add_option(out, "--only-blocks", list.data);
    text_free(&list);
}

char *options_format(const struct options *options)
{
    const struct device_options *const device = &options->device;
    const struct device_options usual = device_default_options();
    struct text out = {0};
    add_option(&out, "--cc", options->capability_given ? device->capability->name : NULL);
    add_number(&out, "--multiprocessors", device->multiprocessors, usual.multiprocessors);
    add_number(&out, "--seed", device->seed, usual.seed);
    add_number(&out, "--jobs", device->jobs, usual.jobs);
    add_checks(&out, device->checks);
    if (options->strict)
        words_quote(&out, "--strict");
    add_number(&out, "--max-steps", device->max_steps, usual.max_steps);
    add_blocks(&out, device);
    add_option(&out, "--json", options->json_path);
    add_option(&out, "--sarif", options->sarif_path);
    add_option(&out, "--suppressions", options->suppressions_path);
    return text_take(&out);
}
