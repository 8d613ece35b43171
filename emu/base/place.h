/* place.h - where something stands in source code. */
#ifndef CUEMU_BASE_PLACE_H
#define CUEMU_BASE_PLACE_H

#include "base/intern.h"

/* A place in the user's source. Its strings are interned, so it is copied freely and never freed.
 * The file is NULL if the place is unknown. */
struct place {
    const char *file;
    const char *directory; /* what a relative file is relative to; may be NULL */
    const char *function;  /* may be NULL */
    unsigned line;
    unsigned first_column, last_column; /* 0 if unknown */
};

#endif
