/* text.h - a growing string. Start from {0}. */
#ifndef CUEMU_BASE_TEXT_H
#define CUEMU_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

struct text {
    char *data; /* terminated; NULL until something is added */
    size_t length;
    size_t capacity;
};

void text_add_bytes(struct text *text, const void *bytes, size_t count);
void text_add(struct text *text, const char *string);
__attribute__((format(printf, 2, 3))) void text_addf(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_addv(struct text *text, const char *format,
                                                     va_list arguments);

/* The contents, never NULL, valid until the next change. */
const char *text_string(const struct text *text);

/* The contents, for the caller to free. Leaves the text empty. */
char *text_take(struct text *text);
void text_free(struct text *text);

bool text_starts_with(const char *string, const char *prefix);
bool text_ends_with(const char *string, const char *suffix);

/* "" for one and "s" for any other count. */
const char *text_plural(unsigned long long count);

#endif
