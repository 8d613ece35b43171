/* listing.h - the kernels and variables of some device code, as `cuemu info` shows them. */
#ifndef CUEMU_JOB_LISTING_H
#define CUEMU_JOB_LISTING_H

#include "base/text.h"
#include "symbols/library.h"

struct listing {
    const char *title;
    const struct library *library;
    const struct kernel *only; /* NULL for every kernel */
};

void listing_text(const struct listing *listing, struct text *out);
void listing_json(const struct listing *listing, struct text *out);

/* A variable that the library exports, from the host's or the device's half of a file; or NULL. */
const void *listing_export(const struct library *library, const char *name);

/* The text of the kernel's CUEMU_DEFAULTS, or NULL. */
const char *listing_defaults(const struct library *library, const struct kernel *kernel);

/* Interned. One that the source leaves unnamed is called arg0, arg1 and so on. */
const char *listing_parameter_name(const struct kernel *kernel, unsigned index);

#endif
