/* unicode.h - reading the user's bytes as UTF-8, whatever locale the program has set. */
#ifndef CUEMU_REPORT_UNICODE_H
#define CUEMU_REPORT_UNICODE_H

#include <stdbool.h>
#include <stddef.h>

struct character {
    size_t length; /* in bytes; 1 for a byte that is no UTF-8 */
    bool is_valid;
    int columns; /* on a terminal; -1 if it must not be sent to one */
};

/* The first character of a string that is not empty. */
struct character unicode_next(const char *string);

#endif
