#include "job/request.h"

#include "base/alloc.h"
#include "base/spelling.h"
#include "cc/nvcc_flags.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SCHEDULES = 1000 * 1000 * 1000 };

/* Those before FLAG_PRINT are part of a replay; those before FLAG_RTOL are for a kernel only. */
enum flag {
    FLAG_GRID,
    FLAG_BLOCK,
    FLAG_SHMEM,
    FLAG_MAX_SHMEM,
    FLAG_COOPERATIVE,
    FLAG_KERNEL,
    FLAG_ARG,
    FLAG_CONST,
    FLAG_PRINT,
    FLAG_SAVE,
    FLAG_SAVE_ALL,
    FLAG_EXPECT,
    FLAG_RTOL,
    FLAG_ATOL,
    FLAG_ULP,
    FLAG_SCHEDULES,
    FLAG_DEVICE,
    FLAG_VERBOSE,
    FLAG_COUNT,
};

static const struct option_help table[FLAG_COUNT] = {
    [FLAG_GRID] = {"--grid", "X[,Y[,Z]]", "blocks in the grid"},
    [FLAG_BLOCK] = {"--block", "X[,Y[,Z]]", "threads in a block"},
    [FLAG_SHMEM] = {"--shmem", "BYTES", "dynamic shared memory for each block"},
    [FLAG_MAX_SHMEM] = {"--max-shmem", "BYTES", "raise its limit, as cudaFuncSetAttribute does"},
    [FLAG_COOPERATIVE] = {"--cooperative", NULL, "a cooperative launch, which grid.sync() needs"},
    [FLAG_KERNEL] = {"--kernel", "NAME", "which kernel, if there are several: 'scale<8, 32>'"},
    [FLAG_ARG] = {"--arg", "NAME=VALUE", "a parameter of the kernel"},
    [FLAG_CONST] = {"--const", "NAME=VALUE", "a __constant__ or __device__ variable"},
    [FLAG_PRINT] = {"--print", "NAME", "show a buffer afterwards, or a part: 'out[16:32]'"},
    [FLAG_SAVE] = {"--save", "NAME=FILE", "write a buffer afterwards"},
    [FLAG_SAVE_ALL] = {"--save-all", "DIR", "write every buffer, for `cuemu diff`"},
    [FLAG_EXPECT] = {"--expect", "NAME=VALUE", "verify a buffer afterwards"},
    [FLAG_RTOL] = {"--rtol", "X", "relative tolerance, as in NumPy (default: exact)"},
    [FLAG_ATOL] = {"--atol", "X", "absolute tolerance, as in NumPy"},
    [FLAG_ULP] = {"--ulp", "N", "tolerance in units in the last place"},
    [FLAG_SCHEDULES] = {"--schedules", "N|FIRST-LAST",
                        "try these seeds and name those that differ"},
    [FLAG_DEVICE] = {"--device", "cpu|gpu", "run on the emulator, or on a real GPU"},
    [FLAG_VERBOSE] = {"--verbose", NULL, "say which file is run, and how it is built for a GPU"},
};

/* The common options that a replay leaves out. */
static const char *const unrepeated_flags[] = {"--seed", "--jobs", "--json", "--sarif"};

struct parser {
    struct request *request;
    const struct own_flags *own;
    char *const *words; /* those not yet read */
    int count;
    uint32_t seen; /* a bit for each enum flag */
    bool has_seed_range;
    struct error *error;
};

const struct option_help *request_table(size_t *count)
{
    *count = FLAG_COUNT;
    return table;
}

bool settings_add(struct settings *settings, const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return false;
    *APPEND(settings->items, settings->count) = (struct setting){
        alloc_format("%.*s", (int)(equals - text), text), alloc_string(equals + 1)};
    return true;
}

void settings_free(struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        free(settings->items[i].name);
        free(settings->items[i].value);
    }
    free(settings->items);
    *settings = (struct settings){0};
}

static void replace(char **string, const char *value)
{
    free(*string);
    *string = alloc_string(value);
}

/* A size that breaks a GPU's limit is a finding, so any 32-bit number will do here. */
static bool read_size(const char *flag, const char *value, struct xyz *size, struct error *error)
{
    uint64_t parts[] = {1, 1, 1};
    char *copy = alloc_string(value), *rest = copy;
    bool ok = true;
    for (size_t i = 0; ok && rest; i++) {
        const char *part = strsep(&rest, ",");
        ok = i < COUNT_OF(parts) &&
             options_parse_number("", part + strspn(part, " "), 0, UINT32_MAX, &parts[i], NULL);
    }
    free(copy);
    *size = (struct xyz){parts[0], parts[1], parts[2]};
    return ok || FAIL(error,
                      "%s takes one to three whole numbers below 2^32, with commas between them, "
                      "such as %s 32,8; not '%s'",
                      flag, flag, value);
}

static bool read_schedules(struct parser *parser, const char *value)
{
    struct request *request = parser->request;
    size_t length = strcspn(value, "-.:");
    size_t gap = strncmp(value + length, "..", 2) == 0 ? 2 : value[length] != '.';
    char *head = alloc_format("%.*s", (int)length, value);
    uint64_t first = 0, last = 0;
    bool ok = options_parse_number("", head, 0, UINT64_MAX, &first, NULL);
    free(head);
    parser->has_seed_range = value[length] != '\0';
    if (parser->has_seed_range)
        ok = ok && options_parse_number("", value + length + gap, first, UINT64_MAX, &last, NULL);
    request->first_seed = first;
    request->schedule_count = parser->has_seed_range ? last - first + 1 : first;
    return (ok && request->schedule_count >= 1 && request->schedule_count <= MAX_SCHEDULES) ||
           FAIL(parser->error,
                "--schedules takes a count from 1 to %d, or a range of seeds such as 100-199; "
                "not '%s'",
                MAX_SCHEDULES, value);
}

static bool read_setting(const struct option_help *flag, const char *value,
                         struct settings *settings, struct error *error)
{
    return (settings_add(settings, value) && *settings->items[settings->count - 1].value) ||
           FAIL(error, "%s takes %s, with no spaces around the =; not '%s'", flag->flag,
                flag->value, value);
}

static bool set_flag(struct parser *parser, enum flag flag, const char *value)
{
    struct request *request = parser->request;
    struct error *error = parser->error;
    const char *name = table[flag].flag;
    switch (flag) {
    case FLAG_GRID:
    case FLAG_BLOCK:
        return read_size(name, value, flag == FLAG_GRID ? &request->grid : &request->block, error);
    case FLAG_SHMEM:
        return options_parse_number(name, value, 0, UINT32_MAX, &request->shared_bytes, error);
    case FLAG_MAX_SHMEM:
        return options_parse_number(name, value, 0, UINT32_MAX, &request->shared_opt_in_bytes,
                                    error);
    case FLAG_COOPERATIVE:
    case FLAG_VERBOSE:
        *(flag == FLAG_VERBOSE ? &request->verbose : &request->is_cooperative) = true;
        return true;
    case FLAG_KERNEL:
    case FLAG_SAVE_ALL:
        replace(flag == FLAG_KERNEL ? &request->kernel : &request->save_all, value);
        return true;
    case FLAG_ARG:
        return read_setting(&table[flag], value, &request->args, error);
    case FLAG_CONST:
        return read_setting(&table[flag], value, &request->constants, error);
    case FLAG_SAVE:
        return read_setting(&table[flag], value, &request->saves, error);
    case FLAG_EXPECT:
        return read_setting(&table[flag], value, &request->expects, error);
    case FLAG_PRINT:
        APPEND(request->prints.items, request->prints.count)->name = alloc_string(value);
        return true;
    case FLAG_SCHEDULES:
        return read_schedules(parser, value);
    case FLAG_DEVICE:
        request->on_gpu = strcmp(value, "gpu") == 0;
        return request->on_gpu || strcmp(value, "cpu") == 0 ||
               FAIL(error, "--device takes cpu or gpu, not '%s'", value);
    default:
        return tolerance_set(&request->tolerance, name, value, error);
    }
}

/* Whether the word is the flag, alone or with "=value". */
static bool is_flag(const char *word, const char *flag)
{
    size_t length = strlen(flag);
    return strncmp(word, flag, length) == 0 && (word[length] == '\0' || word[length] == '=');
}

static bool is_any_flag(const char *word, const char *const *flags, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_flag(word, flags[i]))
            return true;
    return false;
}

/* As options_parse_flag, these return how many words they took: 0 for another flag, or -1. */

static int take_value(const struct parser *parser, const struct option_help *flag,
                      const char **value)
{
    const char *equals = strchr(parser->words[0], '=');
    bool takes_next =
        flag->value && !equals && parser->count > 1 && strncmp(parser->words[1], "--", 2) != 0;
    *value = equals ? equals + 1 : takes_next ? parser->words[1] : NULL;
    if (!flag->value && equals)
        error_set(parser->error, "%s takes no value", flag->flag);
    else if (flag->value && (!*value || !**value))
        error_set(parser->error, "%s needs a value: %s %s", flag->flag, flag->flag, flag->value);
    else
        return 1 + takes_next;
    return -1;
}

static void keep(const struct parser *parser, int count, struct words *words)
{
    for (int i = 0; i < count; i++)
        words_add(words, parser->words[i]);
}

static int take_own(struct parser *parser)
{
    const struct own_flags *own = parser->own;
    for (const struct option_help *flag = own ? own->table : NULL; flag && flag->flag; flag++) {
        if (!is_flag(parser->words[0], flag->flag))
            continue;
        const char *value;
        int taken = take_value(parser, flag, &value);
        return taken > 0 && own->set(own->context, flag->flag, value, parser->error) ? taken : -1;
    }
    return 0;
}

static int take_run_flag(struct parser *parser)
{
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        if (!is_flag(parser->words[0], table[flag].flag))
            continue;
        const char *value;
        int taken = take_value(parser, &table[flag], &value);
        if (taken < 0 || !set_flag(parser, flag, value ? value : ""))
            return -1;
        parser->seen |= 1U << flag;
        keep(parser, flag < FLAG_PRINT ? taken : 0, &parser->request->replay);
        return taken;
    }
    return 0;
}

static int take_common_flag(struct parser *parser)
{
    int taken =
        options_parse_flag(&parser->request->common, parser->count, parser->words, parser->error);
    if (!is_any_flag(parser->words[0], unrepeated_flags, COUNT_OF(unrepeated_flags)))
        keep(parser, taken, &parser->request->replay);
    return taken;
}

static int take_compile_flag(struct parser *parser)
{
    const char *word = parser->words[0];
    const int taken = (int)nvcc_flags_word_count(word, parser->count > 1 ? parser->words[1] : NULL);
    if (taken > parser->count) {
        error_set(parser->error, "%s needs a value", word);
        return -1;
    }
    keep(parser, taken, &parser->request->compile_flags);
    keep(parser, taken, &parser->request->replay);
    return taken;
}

static void consider_table(struct spelling *spelling, const struct option_help *flags, size_t count)
{
    for (size_t i = 0; flags && i < count && flags[i].flag; i++)
        spelling_consider(spelling, flags[i].flag);
}

static int refuse_flag(const struct parser *parser)
{
    char *name = alloc_format("%.*s", (int)strcspn(parser->words[0], "="), parser->words[0]);
    struct spelling spelling = {.word = name};
    size_t count;
    const struct option_help *common = options_table(&count);
    consider_table(&spelling, table, FLAG_COUNT);
    consider_table(&spelling, common, count);
    consider_table(&spelling, parser->own ? parser->own->table : NULL, SIZE_MAX);
    if (strncmp(name, "--shared", 8) == 0)
        spelling.best = table[FLAG_SHMEM].flag;
    error_set(parser->error,
              "unknown option '%s'%s\n`cuemu %s --help` lists the options; a program's own go "
              "after --.",
              name, spelling_suggestion(&spelling), parser->request->command);
    free(name);
    return -1;
}

/* The member or parameter that a word such as "n=4" would set. */
static size_t setting_length(const char *word)
{
    return strchr(word, '=') ? strcspn(word, "=") + 1 : 0;
}

static int take_target(struct parser *parser)
{
    struct request *request = parser->request;
    const char *word = parser->words[0], *previous = parser->words[-1];
    if (!request->target) {
        request->target = alloc_string(word);
        keep(parser, 1, &request->replay);
        return 1;
    }
    size_t length = setting_length(word);
    if (length > 0 && strncmp(word, previous, length) == 0)
        error_set(parser->error,
                  "unexpected '%s' after '%s': the shell has expanded a value's braces; put the "
                  "value in quotes",
                  word, previous);
    else if (length > 0)
        error_set(parser->error, "unexpected '%s'; each parameter has its own flag: --arg %s", word,
                  word);
    else
        error_set(parser->error,
                  "unexpected '%s' after the target %s; a program's own arguments go after --, and "
                  "several source files are first built with `cuemu cc`",
                  word, request->target);
    return -1;
}

static int take_word(struct parser *parser)
{
    static int (*const takers[])(struct parser *) = {take_own, take_run_flag, take_common_flag,
                                                     take_compile_flag};
    if (parser->words[0][0] != '-')
        return take_target(parser);
    for (size_t i = 0; i < COUNT_OF(takers); i++) {
        int taken = takers[i](parser);
        if (taken != 0)
            return taken;
    }
    return refuse_flag(parser);
}

static bool check_whole(const struct parser *parser)
{
    struct request *request = parser->request;
    struct error *error = parser->error;
    bool has_grid = parser->seen >> FLAG_GRID & 1, has_block = parser->seen >> FLAG_BLOCK & 1;
    bool launches = strcmp(request->command, "info") != 0;
    if (!request->target && (launches || !request->common.capability_given))
        return FAIL(error,
                    "`cuemu %s` needs a target: a .c or .cu file, a kernel library or a "
                    "program\n`cuemu %s --help` has examples.",
                    request->command, request->command);
    if (has_grid != has_block)
        return FAIL(error, "a launch needs both --grid and --block; add %s",
                    has_grid ? "--block X[,Y[,Z]]" : "--grid X[,Y[,Z]]");
    request->has_launch = has_grid;
    for (enum flag flag = 0; launches && !has_grid && flag < FLAG_RTOL; flag++)
        if (parser->seen >> flag & 1)
            return FAIL(error,
                        "%s is for launching one kernel; add --grid X[,Y[,Z]] and "
                        "--block X[,Y[,Z]]",
                        table[flag].flag);
    if (has_grid && request->program_args.count > 0)
        return FAIL(error, "the words after -- are for a program's main; a kernel's parameters "
                           "are set with --arg NAME=VALUE");
    if (request->schedule_count > 0 && request->on_gpu)
        return FAIL(error, "--schedules needs the emulator: a GPU chooses its own schedule");
    if (!parser->has_seed_range)
        request->first_seed = request->common.device.seed;
    return true;
}

bool request_parse(struct request *request, int argc, char *const *argv,
                   const struct own_flags *own, struct error *error)
{
    *request = (struct request){.command = alloc_string(argv[0])};
    options_init(&request->common);
    int end = 1;
    for (; end < argc && strcmp(argv[end], "--") != 0; end++)
        request->wants_help |= strcmp(argv[end], "--help") == 0 || strcmp(argv[end], "-h") == 0;
    if (request->wants_help)
        return true;
    for (int i = end + 1; i < argc; i++)
        words_add(&request->program_args, argv[i]);
    if (!options_parse_string(&request->common, getenv(OPTIONS_VARIABLE), error))
        return FAIL(error, OPTIONS_VARIABLE ": %s", error->message);
    struct parser parser = {request, own, argv + 1, end - 1, .error = error};
    while (parser.count > 0) {
        int taken = take_word(&parser);
        if (taken < 0)
            return false;
        parser.words += taken;
        parser.count -= taken;
    }
    return check_whole(&parser);
}

void request_free(struct request *request)
{
    options_free(&request->common);
    words_free(&request->compile_flags);
    words_free(&request->program_args);
    words_free(&request->replay);
    settings_free(&request->args);
    settings_free(&request->constants);
    settings_free(&request->prints);
    settings_free(&request->saves);
    settings_free(&request->expects);
    free(request->command);
    free(request->target);
    free(request->kernel);
    free(request->save_all);
    *request = (struct request){0};
}

void request_replay(const struct request *request, const char *subcommand, uint64_t seed,
                    const char *extra, struct text *text)
{
    text_addf(text, "cuemu %s", subcommand);
    for (size_t i = 0; i < request->replay.count; i++)
        words_quote(text, request->replay.items[i]);
    if (seed != 0)
        text_addf(text, " --seed %" PRIu64, seed);
    if (extra)
        text_addf(text, " %s", extra);
    if (request->program_args.count > 0)
        text_add(text, " --");
    for (size_t i = 0; i < request->program_args.count; i++)
        words_quote(text, request->program_args.items[i]);
}
