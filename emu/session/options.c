#include "session/options.h"

#include "base/alloc.h"
#include "base/words.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_JOBS = 1024, MAX_MULTIPROCESSORS = 1024 };

enum option {
    OPTION_CC,
    OPTION_MULTIPROCESSORS,
    OPTION_SEED,
    OPTION_JOBS,
    OPTION_CHECK,
    OPTION_STRICT,
    OPTION_MAX_STEPS,
    OPTION_ONLY_BLOCKS,
    OPTION_JSON,
    OPTION_SARIF,
    OPTION_SUPPRESSIONS,
    OPTION_COUNT,
};

static const struct option_help table[OPTION_COUNT] = {
    [OPTION_CC] = {"--cc", "X.Y", "whose rules apply (default: the target's -arch, else 9.0)"},
    [OPTION_MULTIPROCESSORS] = {"--multiprocessors", "N",
                                "how many the device has (default: as the largest card)"},
    [OPTION_SEED] = {"--seed", "N", "the schedule: 0 ascends, 1 descends, others shuffle"},
    [OPTION_JOBS] = {"--jobs", "N", "worker threads; never changes any output"},
    [OPTION_CHECK] = {"--check", "LIST", "kinds to look for: all, none, all,leak, all,no-race"},
    [OPTION_STRICT] = {"--strict", NULL, "make warnings errors"},
    [OPTION_MAX_STEPS] = {"--max-steps", "N", "one thread's budget"},
    [OPTION_ONLY_BLOCKS] = {"--only-blocks", "LIST",
                            "run these blocks, by linear index: 0,7,90-99"},
    [OPTION_JSON] = {"--json", "FILE", "write the findings as JSON too"},
    [OPTION_SARIF] = {"--sarif", "FILE", "write the findings as SARIF too"},
    [OPTION_SUPPRESSIONS] = {"--suppressions", "FILE", "hide the findings that its rules match"},
};

const struct option_help *options_table(size_t *count)
{
    *count = OPTION_COUNT;
    return table;
}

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

static bool read_number(const char *text, uint64_t *number)
{
    if (!isdigit((unsigned char)*text))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (tolower((unsigned char)*end) == 'e' && isdigit((unsigned char)end[1])) {
        for (unsigned long power = strtoul(end + 1, &end, 10); power && *number; power--)
            if (__builtin_mul_overflow(*number, 10, number))
                return false;
    }
    return !*end && !errno;
}

bool options_parse_number(const char *what, const char *text, uint64_t low, uint64_t high,
                          uint64_t *number, struct error *error)
{
    uint64_t value = 0;
    if (!read_number(text, &value) || value < low || value > high)
        return FAIL(error, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    what, low, high, text);
    *number = value;
    return true;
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

static bool set_checks(struct options *options, const char *list, struct error *error)
{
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
    return read_number(first, &range->first) && read_number(word ? word : first, &range->last) &&
           range->first <= range->last && range->last < UINT64_MAX;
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

static bool set_blocks(struct options *options, const char *list, struct error *error)
{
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

static bool set_capability(struct options *options, const char *value, struct error *error)
{
    const struct capability *const capability = capability_parse(value, error);
    if (!capability)
        return false;
    options->device.capability = capability;
    options->capability_given = true;
    return true;
}

static bool set_count(unsigned *count, unsigned most, const char *flag, const char *value,
                      struct error *error)
{
    uint64_t number = 0;
    if (!options_parse_number(flag, value, 1, most, &number, error))
        return false;
    *count = (unsigned)number;
    return true;
}

static bool set_path(char **path, const char *value)
{
    free(*path);
    *path = alloc_string(value);
    return true;
}

static enum option find_option(const char *flag, size_t length)
{
    enum option option = 0;
    while (option < OPTION_COUNT &&
           (strncmp(table[option].flag, flag, length) != 0 || table[option].flag[length]))
        option++;
    return option;
}

static bool refuse_unknown(const char *flag, struct error *error)
{
    struct text flags = {0};
    for (int i = 0; i < OPTION_COUNT; i++)
        text_addf(&flags, " %s", table[i].flag);
    error_set(error, "'%s' is no option here; these are:%s", flag, flags.data);
    text_free(&flags);
    return false;
}

bool options_set(struct options *options, const char *flag, const char *value, struct error *error)
{
    const enum option option = find_option(flag, strlen(flag));
    if (option == OPTION_COUNT)
        return refuse_unknown(flag, error);
    if (option == OPTION_STRICT) {
        options->strict = true;
        return !value || FAIL(error, "%s takes no value", flag);
    }
    if (!value || !*value)
        return FAIL(error, "%s needs a value: %s %s", flag, flag, table[option].value);
    switch (option) {
    case OPTION_CC:
        return set_capability(options, value, error);
    case OPTION_SEED:
        return options_parse_number(flag, value, 0, UINT64_MAX, &options->device.seed, error);
    case OPTION_JOBS:
        return set_count(&options->device.jobs, MAX_JOBS, flag, value, error);
    case OPTION_MULTIPROCESSORS:
        return set_count(&options->device.multiprocessors, MAX_MULTIPROCESSORS, flag, value, error);
    case OPTION_CHECK:
        return set_checks(options, value, error);
    case OPTION_MAX_STEPS:
        return options_parse_number(flag, value, 1, INT64_MAX, &options->device.max_steps, error);
    case OPTION_ONLY_BLOCKS:
        return set_blocks(options, value, error);
    case OPTION_JSON:
        return set_path(&options->json_path, value);
    case OPTION_SARIF:
        return set_path(&options->sarif_path, value);
    default:
        return set_path(&options->suppressions_path, value);
    }
}

int options_parse_flag(struct options *options, int argc, char *const *argv, struct error *error)
{
    const size_t length = strcspn(argv[0], "=");
    const enum option option = find_option(argv[0], length);
    if (option == OPTION_COUNT)
        return 0;
    const char *value = argv[0][length] ? argv[0] + length + 1 : NULL;
    /* `--json --strict` has forgotten the file. */
    const bool takes_next =
        !value && table[option].value && argc > 1 && strncmp(argv[1], "--", 2) != 0;
    if (takes_next)
        value = argv[1];
    return options_set(options, table[option].flag, value, error) ? 1 + takes_next : -1;
}

bool options_parse_string(struct options *options, const char *string, struct error *error)
{
    struct words words = {0};
    bool good = words_split(&words, string ? string : "", error);
    for (size_t at = 0; good && at < words.count;) {
        const int taken =
            options_parse_flag(options, (int)(words.count - at), words.items + at, error);
        good = taken > 0 || (taken == 0 && refuse_unknown(words.items[at], error));
        at += (size_t)taken;
    }
    words_free(&words);
    return good;
}

static void add_option(struct text *out, enum option option, const char *value)
{
    if (!value)
        return;
    words_quote(out, table[option].flag);
    words_quote(out, value);
}

static void add_number(struct text *out, enum option option, uint64_t number, uint64_t usual)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    add_option(out, option, number == usual ? NULL : digits);
}

static void add_checks(struct text *out, uint32_t checks)
{
    const bool has_most = 2 * __builtin_popcount(checks) > FINDING_KIND_COUNT;
    const uint32_t differing = checks ^ (has_most ? CHECKS_DEFAULT : 0);
    struct text list = {0};
    if (has_most || !checks)
        text_add(&list, has_most ? "all" : "none");
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (differing >> kind & 1)
            text_addf(&list, "%s%s%s", list.length ? "," : "", checks >> kind & 1 ? "" : "no-",
                      finding_kind_name(kind));
    add_option(out, OPTION_CHECK, checks == CHECKS_DEFAULT ? NULL : list.data);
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
    add_option(out, OPTION_ONLY_BLOCKS, list.data);
    text_free(&list);
}

char *options_format(const struct options *options)
{
    const struct device_options *const device = &options->device;
    const struct device_options usual = device_default_options();
    struct text out = {0};
    add_option(&out, OPTION_CC, options->capability_given ? device->capability->name : NULL);
    add_number(&out, OPTION_MULTIPROCESSORS, device->multiprocessors, usual.multiprocessors);
    add_number(&out, OPTION_SEED, device->seed, usual.seed);
    add_number(&out, OPTION_JOBS, device->jobs, usual.jobs);
    add_checks(&out, device->checks);
    if (options->strict)
        words_quote(&out, table[OPTION_STRICT].flag);
    add_number(&out, OPTION_MAX_STEPS, device->max_steps, usual.max_steps);
    add_blocks(&out, device);
    add_option(&out, OPTION_JSON, options->json_path);
    add_option(&out, OPTION_SARIF, options->sarif_path);
    add_option(&out, OPTION_SUPPRESSIONS, options->suppressions_path);
    return text_take(&out);
}
