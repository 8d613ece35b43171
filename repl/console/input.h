/* input.h - where commands come from: first those that are queued, then standard input.
 *
 * Input that is no terminal is never read past the line in hand, since a whole program shares it.
 */
#ifndef CUEMU_REPL_CONSOLE_INPUT_H
#define CUEMU_REPL_CONSOLE_INPUT_H

#include "base/error.h"
#include "base/text.h"

#define PROMPT "(cuemu) "

struct debugger;

struct queued_line {
    char *text;
    unsigned depth; /* of the scripts that led to it */
};

/* Start from {0}. */
struct input {
    struct queued_line *queue; /* the next is last */
    size_t queue_count;
    unsigned depth;   /* of the line in hand */
    char *repetition; /* what an empty line stands for; may be NULL */
};

enum line_origin { LINE_QUEUED, LINE_PIPED, LINE_TYPED };

/* The file's lines, for the caller to free. */
char *input_read_script(const char *path, struct error *error);

/* These put lines ahead of those that are queued. */
void input_push(struct input *input, const char *lines);
bool input_source(struct input *input, const char *path, struct error *error);

/* Drops the queued lines, but for a last `quit`. False if there were none to drop. */
bool input_abandon(struct input *input);

/* Adds the queued lines, in their order. */
void input_save(const struct input *input, struct text *out);

/* The next line, for the caller to free; NULL at the end of the input. Tab completes
 * the names that the debugger has in sight. */
char *input_read(struct input *input, struct debugger *debugger, enum line_origin *origin);
void input_free(struct input *input);

#endif
