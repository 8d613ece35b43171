#include "repl/expr/history.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

size_t history_add(struct value_history *history, const struct type *type, struct contents contents)
{
    *APPEND(history->printed, history->printed_count) = (struct kept_value){NULL, type, contents};
    return history->printed_count;
}

/* An older value of the name stays, since the expression that replaces it may still hold it. */
void history_set(struct value_history *history, const char *name, const struct type *type,
                 struct contents contents)
{
    *APPEND(history->named, history->named_count) =
        (struct kept_value){intern(name), type, contents};
}

static const struct kept_value *find_printed(const struct value_history *history, const char *name)
{
    bool backwards = name[1] == '$' || !name[1];
    const char *digits = name + 1 + (name[1] == '$');
    if (digits[strspn(digits, "0123456789")])
        return NULL;
    uint64_t number = *digits ? strtoull(digits, NULL, 10) : name[1] == '$';
    uint64_t index = backwards ? history->printed_count - 1 - number : number - 1;
    return index < history->printed_count && number <= history->printed_count
               ? &history->printed[index]
               : NULL;
}

bool history_find(const struct value_history *history, const char *name, struct value *value,
                  struct error *error)
{
    const struct kept_value *kept = find_printed(history, name);
    for (size_t i = history->named_count; !kept && i-- > 0;)
        if (strcmp(history->named[i].name, name) == 0)
            kept = &history->named[i];
    if (!kept)
        return FAIL(error, "%s has no value yet", name);
    *value = (struct value){.type = kept->type,
                            .home = VALUE_HELD,
                            .held = kept->contents.bytes,
                            .held_written = kept->contents.written};
    return true;
}

void history_free(struct value_history *history)
{
    for (size_t i = 0; i < history->printed_count; i++)
        contents_free(&history->printed[i].contents);
    for (size_t i = 0; i < history->named_count; i++)
        contents_free(&history->named[i].contents);
    free(history->printed);
    free(history->named);
    *history = (struct value_history){0};
}
