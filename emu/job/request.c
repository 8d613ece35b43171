#include "job/request.h"

#include "base/alloc.h"
#include "base/spelling.h"
#include "cc/nvcc_flags.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SCHEDULES = 1000 * 1000 * 1000 };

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

/* A size that breaks a GPU's limit is a finding, so any 32-bit number will do here. */
static bool read_size(const char *flag, const char *value, struct xyz *size, struct error *error)
{
    uint64_t parts[] = {1, 1, 1};
    char *copy = alloc_string(value), *rest = copy;
    bool ok = true;
    for (size_t i = 0; ok && rest; i++) {
        const char *part = strsep(&rest, ",");
        ok = i < COUNT_OF(parts) &&
             flags_parse_number("", part + strspn(part, " "), 0, UINT32_MAX, &parts[i], NULL);
    }
    free(copy);
    *size = (struct xyz){parts[0], parts[1], parts[2]};
    return ok || FAIL(error,
                      "%s takes one to three whole numbers below 2^32, with commas between them, "
                      "such as %s 32,8; not '%s'",
                      flag, flag, value);
}

static bool set_grid(void *target, const struct flag *flag, const char *value, struct error *error)
{
    struct request *const request = target;
    request->has_launch = true;
    return read_size(flag->name, value, &request->grid, error);
}

static bool set_block(void *target, const struct flag *flag, const char *value, struct error *error)
{
    struct request *const request = target;
    request->has_block = true;
    return read_size(flag->name, value, &request->block, error);
}

static bool set_cluster(void *target, const struct flag *flag, const char *value,
                        struct error *error)
{
    struct request *const request = target;
    return read_size(flag->name, value, &request->cluster, error);
}

static bool set_schedules(void *target, const struct flag *flag, const char *value,
                          struct error *error)
{
    struct request *const request = target;
    size_t length = strcspn(value, "-.:");
    size_t gap = strncmp(value + length, "..", 2) == 0 ? 2 : value[length] != '.';
    char *head = alloc_format("%.*s", (int)length, value);
    uint64_t first = 0, last = 0;
    bool ok = flags_parse_number("", head, 0, UINT64_MAX, &first, NULL);
    free(head);
    request->has_seed_range = value[length] != '\0';
    if (request->has_seed_range)
        ok = ok && flags_parse_number("", value + length + gap, first, UINT64_MAX, &last, NULL);
    request->first_seed = first;
    request->schedule_count = request->has_seed_range ? last - first + 1 : first;
    return (ok && request->schedule_count >= 1 && request->schedule_count <= MAX_SCHEDULES) ||
           FAIL(error,
                "%s takes a count from 1 to %d, or a range of seeds such as 100-199; not '%s'",
                flag->name, MAX_SCHEDULES, value);
}

static bool add_setting(void *member, const struct flag *flag, const char *value,
                        struct error *error)
{
    struct settings *const settings = member;
    return (settings_add(settings, value) && *settings->items[settings->count - 1].value) ||
           FAIL(error, "%s takes %s, with no spaces around the =; not '%s'", flag->name,
                flag->value, value);
}

static bool add_print(void *target, const struct flag *flag, const char *value, struct error *error)
{
    (void)flag, (void)error;
    struct request *const request = target;
    APPEND(request->prints.items, request->prints.count)->name = alloc_string(value);
    return true;
}

static bool set_device(void *target, const struct flag *flag, const char *value,
                       struct error *error)
{
    struct request *const request = target;
    request->on_gpu = strcmp(value, "gpu") == 0;
    return request->on_gpu || strcmp(value, "cpu") == 0 ||
           FAIL(error, "%s takes cpu or gpu, not '%s'", flag->name, value);
}

static bool set_tolerance(void *tolerance, const struct flag *flag, const char *value,
                          struct error *error)
{
    return tolerance_set(tolerance, flag->name, value, error);
}

#define SETS(member) FLAG_SETS(struct request, member)
#define ADDS_TO(member) .set = add_setting, .offset = offsetof(struct request, member)
#define LAUNCH_INPUT .needs_launch = true, .is_replayed = true

static const struct flag launch_flags[] = {
    {"--grid", "X[,Y[,Z]]", "blocks in the grid", .set = set_grid, LAUNCH_INPUT},
    {"--block", "X[,Y[,Z]]", "threads in a block", .set = set_block, LAUNCH_INPUT},
    {"--cluster", "X[,Y[,Z]]", "blocks in a cluster", .set = set_cluster, LAUNCH_INPUT},
    {"--shmem", "BYTES", "dynamic shared memory for each block", SETS(shared_bytes),
     .high = UINT32_MAX, LAUNCH_INPUT},
    {"--max-shmem", "BYTES", "raise its limit, as cudaFuncSetAttribute does",
     SETS(shared_opt_in_bytes), .high = UINT32_MAX, LAUNCH_INPUT},
    {"--cooperative", NULL, "a cooperative launch, which grid.sync() needs", SETS(is_cooperative),
     LAUNCH_INPUT},
    {"--kernel", "NAME", "which kernel, if there are several: 'scale<8, 32>'", SETS(kernel),
     LAUNCH_INPUT},
    {"--prototype", "FILE", "the source that has a .ptx file's names and types", SETS(prototype),
     LAUNCH_INPUT},
    {"--arg", "NAME=VALUE", "a parameter of the kernel, by name or by position from 0",
     ADDS_TO(args), LAUNCH_INPUT},
    {"--const", "NAME=VALUE", "a __constant__ or __device__ variable", ADDS_TO(constants),
     LAUNCH_INPUT},
    {"--print", "NAME", "show a buffer afterwards, or a part: 'out[16:32]'", .set = add_print,
     .needs_launch = true},
    {"--save", "NAME=FILE", "write a buffer afterwards", ADDS_TO(saves), .needs_launch = true},
    {"--save-all", "DIR", "write every buffer, for `cuemu diff`", SETS(save_all),
     .needs_launch = true},
    {"--expect", "NAME=VALUE", "verify a buffer afterwards", ADDS_TO(expects),
     .needs_launch = true},
    {0},
};

const struct flag request_tolerance_flags[] = {
    {"--rtol", "X", "relative tolerance, as in NumPy (default: exact)", .set = set_tolerance},
    {"--atol", "X", "absolute tolerance, as in NumPy", .set = set_tolerance},
    {"--ulp", "N", "tolerance in units in the last place", .set = set_tolerance},
    {0},
};

static const struct flag run_flags[] = {
    {"--schedules", "N|FIRST-LAST", "try these seeds and name those that differ",
     .set = set_schedules},
    {"--device", "cpu|gpu", "run on the emulator, or on a real GPU", .set = set_device},
    {"--verbose", NULL, "say which file is run, and how it is built for a GPU", SETS(verbose)},
    {0},
};

struct parser {
    struct request *request;
    const struct flag_group *groups; /* up to one without a table */
    char *const *words;              /* those not yet read */
    int count;
    const struct flag *launch_flag; /* the earliest row seen that needs a launch */
    struct error *error;
};

static void keep(const struct parser *parser, int count, struct words *words)
{
    for (int i = 0; i < count; i++)
        words_add(words, parser->words[i]);
}

static int refuse_flag(const struct parser *parser)
{
    char *name = alloc_format("%.*s", (int)strcspn(parser->words[0], "="), parser->words[0]);
    struct spelling spelling = {.word = name};
    for (const struct flag_group *group = parser->groups; group->table; group++)
        for (const struct flag *flag = group->table; flag->name; flag++)
            spelling_consider(&spelling, flag->name);
    if (text_starts_with(name, "--shared"))
        spelling.best = "--shmem";
    error_set(parser->error,
              "unknown option '%s'%s\n`cuemu %s --help` lists the options; a program's own go "
              "after --.",
              name, spelling_suggestion(&spelling), parser->request->command);
    free(name);
    return 0;
}

/* Each take_ function returns how many words it took, or 0 after an error. */
static int take_flag(struct parser *parser, const struct flag *flag, void *target)
{
    const int taken = flags_read(flag, target, parser->count, parser->words, parser->error);
    if (flag->is_replayed)
        keep(parser, taken, &parser->request->replay);
    if (flag->needs_launch && (!parser->launch_flag || flag < parser->launch_flag))
        parser->launch_flag = flag;
    return taken;
}

static int take_compile_flag(struct parser *parser)
{
    const char *word = parser->words[0];
    const int taken = (int)nvcc_flags_word_count(word, parser->count > 1 ? parser->words[1] : NULL);
    if (taken == 0)
        return refuse_flag(parser);
    if (taken > parser->count)
        return FAIL(parser->error, "%s needs a value", word);
    keep(parser, taken, &parser->request->compile_flags);
    keep(parser, taken, &parser->request->replay);
    return taken;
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
    return 0;
}

static int take_word(struct parser *parser)
{
    if (parser->words[0][0] != '-')
        return take_target(parser);
    for (const struct flag_group *group = parser->groups; group->table; group++) {
        const struct flag *const flag = flags_find(group->table, parser->words[0]);
        if (flag)
            return take_flag(parser, flag, group->target);
    }
    return take_compile_flag(parser);
}

static bool check_whole(const struct parser *parser)
{
    struct request *request = parser->request;
    struct error *error = parser->error;
    const bool has_grid = request->has_launch;
    bool launches = strcmp(request->command, "info") != 0;
    if (!request->target && (launches || !request->common.capability_given))
        return FAIL(error,
                    "`cuemu %s` needs a target: a .c, .cu or .ptx file, a kernel library or a "
                    "program\n`cuemu %s --help` has examples.",
                    request->command, request->command);
    if (has_grid != request->has_block)
        return FAIL(error, "a launch needs both --grid and --block; add %s",
                    has_grid ? "--block X[,Y[,Z]]" : "--grid X[,Y[,Z]]");
    if (launches && !has_grid && parser->launch_flag)
        return FAIL(error,
                    "%s is for launching one kernel; add --grid X[,Y[,Z]] and --block X[,Y[,Z]]",
                    parser->launch_flag->name);
    if (has_grid && request->program_args.count > 0)
        return FAIL(error, "the words after -- are for a program's main; a kernel's parameters "
                           "are set with --arg NAME=VALUE");
    if (request->schedule_count > 0 && request->on_gpu)
        return FAIL(error, "--schedules needs the emulator: a GPU chooses its own schedule");
    if (!request->has_seed_range)
        request->first_seed = request->common.device.seed;
    return true;
}

bool request_parse(struct request *request, int argc, char *const *argv,
                   const struct flag_group *own, struct error *error)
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
    const struct flag_group groups[] = {
        {launch_flags, request},
        {request_tolerance_flags, &request->tolerance},
        {run_flags, request},
        {options_flags, &request->common},
        own ? *own : (struct flag_group){0},
        {0},
    };
    struct parser parser = {
        .request = request, .groups = groups, .words = argv + 1, .count = end - 1, .error = error};
    while (parser.count > 0) {
        int taken = take_word(&parser);
        if (taken == 0)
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
    free(request->prototype);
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

void request_print_help(void)
{
    static const struct flag compiler[] = {
        {.name = "-D, -I, -O2, -std, -arch", .help = "passed to the compiler for a source file"},
        {0}};
    puts("Options:");
    flags_print_help(launch_flags);
    flags_print_help(request_tolerance_flags);
    flags_print_help(run_flags);
    flags_print_help(options_flags);
    flags_print_help(compiler);
    puts("\nA VALUE takes its type from the kernel:\n"
         "  88  -1.5e3  0x20          a number\n"
         "  '{n=4,data=@x.npy}'       a struct\n"
         "  null  '&in'  '&in+16'     a pointer, or one into another argument\n"
         "  1,2,3                     a buffer, as are the rest; N counts elements\n"
         "  zeros:N  iota:N  fill:N:V\n"
         "  empty:N                   allocated, but never written\n"
         "  random:N[:SEED[:LOW:HIGH]]\n"
         "  @FILE:COLUMN              one column of a text file, by heading or by number from 1\n"
         "  @FILE                     .npy, .csv, .tsv, .txt, .mat[:VARIABLE] or raw .bin\n"
         "  '(float)iota:N'           a buffer with a type of its own, as void * and PTX need");
}
