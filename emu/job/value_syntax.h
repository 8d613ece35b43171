/* value_syntax.h - the punctuation of a VALUE: lists, their brackets, and named members. */
#ifndef CUEMU_JOB_VALUE_SYNTAX_H
#define CUEMU_JOB_VALUE_SYNTAX_H

#include "base/words.h"

enum { MAX_VALUE_NESTING = 32 };

/* Whether the brackets pair up, and nest no deeper than the limit. The others rely on it. */
bool value_syntax_check(const char *text, struct error *error);

/* Appends the parts between the commas that no bracket encloses, without the spaces around them.
 * A comma at the end, and an empty text, add nothing. */
void value_syntax_split(struct words *items, const char *text);

/* Whether the whole text is within one pair of brackets, the first of which is among `openers`. */
bool value_syntax_is_enclosed(const char *text, const char *openers);

/* The text without the spaces around it, or without its brackets as well. The caller frees it. */
char *value_syntax_trimmed(const char *text);
char *value_syntax_inside(const char *text);

/* For "name=value" or ".name = value": the name, for the caller to free, and the value. Else NULL.
 */
char *value_syntax_member_name(const char *item, const char **value);

#endif
