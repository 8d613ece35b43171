/* describe.h - the kernels and variables of some device code, as `cuemu info` shows them.
 *
 * A program cannot be loaded by another, so it describes itself: when DESCRIBE_VARIABLE is "text"
 * or "json", it prints its description and exits before any of its own code runs.
 */
#ifndef CUEMU_SESSION_DESCRIBE_H
#define CUEMU_SESSION_DESCRIBE_H

#include "base/text.h"
#include "symbols/library.h"

#define DESCRIBE_VARIABLE "CUEMU_DESCRIBE"

struct description {
    const char *title;
    struct library *const *libraries;
    size_t library_count;
    const struct kernel *only; /* NULL for every kernel */
};

void describe_text(const struct description *description, struct text *out);
void describe_json(const struct description *description, struct text *out);

/* A variable that the library exports, from the host's or the device's half of a file; or NULL. */
const void *describe_export(const struct library *library, const char *name);

/* The text of the kernel's CUEMU_DEFAULTS, or NULL. */
const char *describe_defaults(const struct library *library, const struct kernel *kernel);

/* Interned. One that the source leaves unnamed is called arg0, arg1 and so on. */
const char *describe_parameter_name(const struct kernel *kernel, unsigned index);

#endif
