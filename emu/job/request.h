/* request.h - the command line that `cuemu run`, `debug` and `compare` share. */
#ifndef CUEMU_JOB_REQUEST_H
#define CUEMU_JOB_REQUEST_H

#include "base/words.h"
#include "data/compare.h"
#include "session/options.h"

/* NAME=VALUE, as --arg, --const, --save and --expect take it. --print has a name only. */
struct setting {
    char *name;
    char *value;
};

struct settings {
    struct setting *items;
    size_t count;
};

/* False if the text is not NAME=VALUE. */
bool settings_add(struct settings *settings, const char *text);
void settings_free(struct settings *settings);

/* It owns everything in it. */
struct request {
    struct options common;
    char *command; /* "run" */
    char *target;
    struct words compile_flags; /* those of `cuemu cc`, for a source target */
    struct words program_args;  /* what follows "--" */
    bool has_launch;            /* --grid and --block; without them the target's main runs */
    bool has_block;
    struct xyz grid, block, cluster; /* the last is all 0 if it is not given */
    uint64_t shared_bytes, shared_opt_in_bytes;
    bool is_cooperative;
    char *kernel, *prototype; /* NULL if not given, as is save_all */
    struct settings args, constants, prints, saves, expects;
    char *save_all;
    struct tolerance tolerance;
    uint64_t first_seed, schedule_count; /* of --schedules; the count is 0 without it */
    bool has_seed_range;
    bool on_gpu;
    bool wants_variables; /* a command sets it: the job is to hold each writable variable */
    bool verbose;
    bool wants_help; /* -h or --help was seen; then nothing else has been checked */
    /* The words that choose the code and its input, without those that choose the seed, the
     * workers or what becomes of the results. */
    struct words replay;
};

struct flag_group {
    const struct flag *table;
    void *target;
};

/* Their target is a struct tolerance. */
extern const struct flag request_tolerance_flags[];

/* argv[0] is the subcommand's name. CUEMU_OPTIONS is read first. `own`, the flags of that
 * subcommand alone, may be NULL. Call request_free whether or not it succeeds. */
bool request_parse(struct request *request, int argc, char *const *argv,
                   const struct flag_group *own, struct error *error);
void request_free(struct request *request);

/* The flags and the syntax of values, for a command to print after its own usage. */
void request_print_help(void);

/* Adds a command that repeats the run, quoted for a shell: "cuemu ", the subcommand, the replay
 * words, the seed unless it is 0, `extra` as it stands (it may be NULL), the program's arguments.
 */
void request_replay(const struct request *request, const char *subcommand, uint64_t seed,
                    const char *extra, struct text *text);

#endif
