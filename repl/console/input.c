#include "repl/console/input.h"

#include "base/alloc.h"
#include "base/file.h"
#include "repl/console/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/tilde.h>

enum { MAX_SCRIPT_DEPTH = 32 };

static void push_at_depth(struct input *input, const char *lines, unsigned depth)
{
    const char *end = lines + strlen(lines);
    while (end > lines) {
        end -= end[-1] == '\n';
        const char *newline = memrchr(lines, '\n', end - lines),
                   *start = newline ? newline + 1 : lines;
        *APPEND(input->queue, input->queue_count) =
            (struct queued_line){alloc_format("%.*s", (int)(end - start), start), depth};
        end = start;
    }
}

void input_push(struct input *input, const char *lines)
{
    push_at_depth(input, lines, 0);
}

char *input_read_script(const char *path, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *script = file_read(path, NULL, error);
    if (script && strncmp(script, byte_order_mark, strlen(byte_order_mark)) == 0)
        memset(script, ' ', strlen(byte_order_mark));
    return script;
}

bool input_source(struct input *input, const char *path, struct error *error)
{
    if (input->depth >= MAX_SCRIPT_DEPTH) {
        while (input->queue_count && input->queue[input->queue_count - 1].depth)
            free(input->queue[--input->queue_count].text);
        return FAIL(error, "scripts are nested more than %d deep", MAX_SCRIPT_DEPTH);
    }
    /* Tab completes a name that starts with a tilde. */
    char *expanded = tilde_expand_word(path), *script = input_read_script(expanded, error);
    free(expanded);
    if (!script)
        return false;
    push_at_depth(input, script, input->depth + 1);
    free(script);
    return true;
}

bool input_abandon(struct input *input)
{
    const size_t count = input->queue_count;
    const size_t kept = count && strcmp(input->queue[0].text, "quit") == 0;
    while (input->queue_count > kept)
        free(input->queue[--input->queue_count].text);
    return count > kept;
}

void input_save(const struct input *input, struct text *out)
{
    for (size_t i = input->queue_count; i-- > 0;)
        text_addf(out, "%s\n", input->queue[i].text);
}

void input_free(struct input *input)
{
    while (input->queue_count)
        free(input->queue[--input->queue_count].text);
    free(input->queue);
    free(input->repetition);
    *input = (struct input){0};
}

static char *read_piped(void)
{
    struct text line = {0};
    for (;;) {
        char letter;
        ssize_t count = read(STDIN_FILENO, &letter, 1);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0 && !line.length)
            return NULL;
        if (count <= 0 || letter == '\n')
            return text_take(&line);
        text_add_bytes(&line, &letter, 1);
    }
}

char *input_read(struct input *input, struct debugger *debugger, enum line_origin *origin)
{
    input->depth = 0;
    if (input->queue_count) {
        struct queued_line line = input->queue[--input->queue_count];
        input->depth = line.depth;
        *origin = LINE_QUEUED;
        return line.text;
    }
    *origin = isatty(STDIN_FILENO) ? LINE_TYPED : LINE_PIPED;
    if (*origin == LINE_PIPED)
        return read_piped();
    char *typed = terminal_read(debugger);
    if (!typed || !strchr(typed, '\n'))
        return typed;
    /* Pasted lines come as one, and are executed as a script's are. */
    input_push(input, typed);
    free(typed);
    return input_read(input, debugger, origin);
}
