/* sites.h - questions about the places that the compiler recorded in device code. */
#ifndef CUEMU_REPL_ENGINE_SITES_H
#define CUEMU_REPL_ENGINE_SITES_H

#include "module/module.h"

struct debugger;

/* Goes through the user's sites in all modules. Start from {.debugger = debugger}. */
struct site_cursor {
    const struct debugger *debugger;
    size_t module, unit, site;
};

const struct cuemu_site *sites_next(struct site_cursor *cursor);

/* Whether nothing of its line comes before it. */
bool sites_opens_line(const struct cuemu_site *site);

/* Whether `name` is the path or its end: "bins.c" is "src/bins.c". */
bool sites_file_matches(struct place place, const char *name);
bool sites_same_file(struct place a, struct place b);

/* Where a location such as "12", "bins.c:12", "+2" or "scale<8>" is. A line is not checked for
 * code. The function is NULL unless the location named one; then it is that name, interned.
 * A bare line number is in the file of `listed`, if that has one, and else in the selected frame's.
 */
bool sites_resolve(struct debugger *debugger, const char *location, struct place listed,
                   struct place *place, struct error *error);

/* Moves the place down to the first line that has code. */
bool sites_find_code(const struct debugger *debugger, struct place *place, struct error *error);

#endif
