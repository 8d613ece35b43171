#include "repl/input.h"

#include "base/alloc.h"
#include "base/file.h"
#include "repl/debugger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

enum { MAX_SCRIPT_DEPTH = 32, HISTORY_LINES = 1000 };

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
    char *script = input_read_script(path, error);
    if (!script)
        return false;
    push_at_depth(input, script, input->depth + 1);
    free(script);
    return true;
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
    free(input->history_path);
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

static int abandon_line(void)
{
    if (timeline_interrupted) {
        timeline_interrupted = 0;
        rl_crlf();
        rl_replace_line("", 1);
        rl_on_new_line();
        rl_redisplay();
    }
    return 0;
}

static void open_terminal(struct debugger *debugger)
{
    struct input *input = &debugger->input;
    const char *chosen = getenv("CUEMU_HISTORY"), *home = getenv("HOME");
    input->has_terminal = true;
    rl_readline_name = "cuemu";
    rl_signal_event_hook = abandon_line;
    rl_change_environment = 0;
    complete_for(debugger);
    input->history_path = chosen ? alloc_string(chosen)
                          : home ? alloc_format("%s/.cuemu_history", home)
                                 : NULL;
    if (input->history_path) {
        history_truncate_file(input->history_path, HISTORY_LINES);
        read_history(input->history_path);
    }
}

/* Each line is saved at once, so that two debuggers can share the file and a crash loses nothing.
 */
static void remember(const struct input *input, const char *line)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!*line || (last && strcmp(last->line, line) == 0))
        return;
    add_history(line);
    if (input->history_path && append_history(1, input->history_path) == ENOENT)
        write_history(input->history_path);
}

char *input_read(struct debugger *debugger, enum line_origin *origin)
{
    struct input *input = &debugger->input;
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
    if (!input->has_terminal)
        open_terminal(debugger);
    char *line = readline(PROMPT);
    if (line)
        remember(input, line);
    else
        puts("quit");
    return line;
}
