/* history.h - the values that `print` has shown ($1, $, $$) and the user's own ($name). */
#ifndef CUEMU_REPL_EXPR_HISTORY_H
#define CUEMU_REPL_EXPR_HISTORY_H

#include "repl/expr/expr.h"

struct kept_value {
    const char *name; /* interned; NULL for a printed value */
    const struct type *type;
    struct contents contents;
};

/* Start from {0}. */
struct value_history {
    struct kept_value *printed, *named;
    size_t printed_count, named_count;
};

/* These take the contents. The first returns the value's number. */
size_t history_add(struct value_history *history, const struct type *type,
                   struct contents contents);
void history_set(struct value_history *history, const char *name, const struct type *type,
                 struct contents contents);

/* The name begins with $. The value lasts as long as the history. */
bool history_find(const struct value_history *history, const char *name, struct value *value,
                  struct error *error);
void history_free(struct value_history *history);

#endif
