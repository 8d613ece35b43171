/* options.h - the options that `cuemu run`, CUEMU_OPTIONS and the C API have in common:
 * --cc --multiprocessors --seed --jobs --check --strict --max-steps --only-blocks --json --sarif
 * --suppressions.
 */
#ifndef CUEMU_SESSION_OPTIONS_H
#define CUEMU_SESSION_OPTIONS_H

#include "base/flags.h"
#include "launch/gpu_device.h"

#define OPTIONS_VARIABLE "CUEMU_OPTIONS"

/* It owns its strings and its ranges of blocks. */
struct options {
    struct device_options device;
    bool capability_given; /* by --cc; otherwise the target's -arch may choose */
    bool strict;
    char *json_path, *sarif_path, *suppressions_path; /* NULL if not given */
};

/* Their target is a struct options. */
extern const struct flag options_flags[];

void options_init(struct options *options);
void options_free(struct options *options);

/* Sets the option with this flag. The value is NULL for one that takes none. */
bool options_set(struct options *options, const char *name, const char *value, struct error *error);

/* Reads options quoted as in a shell, and refuses any other word. NULL is as good as "". */
bool options_parse_string(struct options *options, const char *string, struct error *error);

/* Those that differ from the defaults, as options_parse_string reads them. The caller frees it. */
char *options_format(const struct options *options);

#endif
