/* value_text.h - the bytes of a typed value as text, in gdb's manner. */
#ifndef CUEMU_SYMBOLS_VALUE_TEXT_H
#define CUEMU_SYMBOLS_VALUE_TEXT_H

#include "base/text.h"
#include "symbols/type.h"

/* Start from {0}. */
struct value_style {
    char format;         /* 0, or one of gdb's letters: x d u o t c f a z */
    size_t max_elements; /* of one array, after which comes "..."; 0 means 200 */
    bool no_repeats;     /* never fold a run into "<repeats 30 times>" */
    /* Adds what follows a pointer's number, such as " <in+16>" or a string. May be NULL. */
    void (*describe_pointer)(void *context, struct text *out, const struct type *pointer,
                             uint64_t address);
    void *context;
};

/* Adds "{x = 1, y = 2.5}", "{0 <repeats 32 times>}", "65 'A'", "RED", "0x7f00". `written` has a
 * flag for each byte, and a scalar with a byte unset shows as "<never written>". It and `style` may
 * be NULL. A float has the fewest digits that read back as the same value. */
void value_text_format(struct text *out, const struct type *type, const void *bytes,
                       const bool *written, const struct value_style *style);

#endif
