/* compare_lines.h - whether the emulator and a GPU printed the same lines, in whatever order. */
#ifndef CUEMU_DATA_COMPARE_LINES_H
#define CUEMU_DATA_COMPARE_LINES_H

#include "data/compare.h"

#include <regex.h>

struct line_rules {
    /* Numbers in the text are held to its rtol and atol, if they have a point or an exponent. */
    const struct tolerance *tolerance;
    const regex_t *ignored; /* lines that match are left out; may be NULL */
};

/* Each line must come equally often on both sides. Adds a report under this name, unless neither
 * side printed anything. */
bool compare_lines(const char *name, const struct text *emulator, const struct text *gpu,
                   const struct line_rules *rules, struct text *report);

#endif
