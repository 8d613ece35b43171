/* options.h - the options that `cuemu run`, CUEMU_OPTIONS and the C API have in common:
 * --cc --multiprocessors --seed --jobs --check --strict --max-steps --only-blocks --json --sarif
 * --suppressions.
 */
#ifndef CUEMU_SESSION_OPTIONS_H
#define CUEMU_SESSION_OPTIONS_H

#include "launch/gpu_device.h"

#define OPTIONS_VARIABLE "CUEMU_OPTIONS"

/* It owns its strings and its ranges of blocks. */
struct options {
    struct device_options device;
    bool capability_given; /* by --cc; otherwise the target's -arch may choose */
    bool strict;
    char *json_path, *sarif_path, *suppressions_path; /* NULL if not given */
};

struct option_help {
    const char *flag;  /* "--seed" */
    const char *value; /* "N"; NULL if it takes none */
    const char *help;
};

const struct option_help *options_table(size_t *count);

void options_init(struct options *options);
void options_free(struct options *options);

/* Sets the option with this flag. The value is NULL for one that takes none. */
bool options_set(struct options *options, const char *flag, const char *value, struct error *error);

/* Reads the option at argv[0], spelled "--seed 3" or "--seed=3". Returns how many words it took:
 * 0 if that is none of these options, and -1 after an error. */
int options_parse_flag(struct options *options, int argc, char *const *argv, struct error *error);

/* Reads options quoted as in a shell, and refuses any other word. NULL is as good as "". */
bool options_parse_string(struct options *options, const char *string, struct error *error);

/* Those that differ from the defaults, as options_parse_string reads them. The caller frees it. */
char *options_format(const struct options *options);

/* A whole number in decimal or with 0x, or such as 1e9, from low to high. `what` names it. */
bool options_parse_number(const char *what, const char *text, uint64_t low, uint64_t high,
                          uint64_t *number, struct error *error);

#endif
