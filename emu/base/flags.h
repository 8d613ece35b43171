/* flags.h - reading `--flag value` and `--flag=value` by a table, and printing its help.
 *
 * A table ends with a row that has no name. Nothing is global, so a checked program's own getopt
 * is not disturbed. nvcc's flags have another syntax: see cc/nvcc_flags.h.
 */
#ifndef CUEMU_BASE_FLAGS_H
#define CUEMU_BASE_FLAGS_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct flag;

/* `member` is the target plus the row's offset. `value` is NULL if the flag takes none, and
 * otherwise not empty. */
typedef bool flag_setter(void *member, const struct flag *flag, const char *value,
                         struct error *error);

struct flag {
    const char *name;  /* "--seed" */
    const char *value; /* "N"; NULL if it takes none */
    const char *help;
    flag_setter *set;
    size_t offset;
    uint64_t low, high; /* of a number */
    bool is_replayed;   /* a command that repeats the run has it too */
    bool needs_launch;  /* it means nothing without --grid and --block */
};

flag_setter flags_set_true, flags_set_string, flags_set_unsigned, flags_set_uint64;

/* A row's setter and offset, for a switch, an allocated string or a number. */
#define FLAG_SETS(type, member)                                                                    \
    .offset = offsetof(type, member), .set = _Generic(((type *)0)->member, bool: flags_set_true, char *: flags_set_string, unsigned: flags_set_unsigned, uint64_t: flags_set_uint64)

/* The row for a word such as "--seed" or "--seed=3", or NULL. */
const struct flag *flags_find(const struct flag *table, const char *word);

/* Refuses a value that is missing or unwanted, and otherwise calls the setter. */
bool flags_apply(const struct flag *flag, void *target, const char *value, struct error *error);

/* Applies the flag that argv[0] names. Returns how many words it took, or 0 after an error. */
int flags_read(const struct flag *flag, void *target, int argc, char *const *argv,
               struct error *error);

/* One line for each row, on standard output. */
void flags_print_help(const struct flag *table);

/* A whole number in decimal or with 0x, or such as 1e9, from low to high. `what` names it. */
bool flags_parse_number(const char *what, const char *text, uint64_t low, uint64_t high,
                        uint64_t *number, struct error *error);

#endif
