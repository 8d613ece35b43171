#include "cc/gcc_output.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cc/nvcc_flags.h"
#include "report/render.h"

static bool asks_for_colour(const struct words *command)
{
    static const char option[] = "-fdiagnostics-color";
    bool asks = false;
    for (size_t i = 0; i < command->count; i++)
        if (strncmp(command->items[i], option, strlen(option)) == 0)
            asks =
                !command->items[i][strlen(option)] || text_ends_with(command->items[i], "=always");
    return asks;
}

/* The source can imitate one, so other styles, such as hidden text, must be the user's own choice.
 */
static bool is_gcc_colour(const char *style, size_t length)
{
    static const char usual[] = "=:=01:=01;31:=01;32:=01;34:=01;35:=01;36:=31:=32:=34:=35:=36:";
    const char *const chosen = getenv("GCC_COLORS");
    char *const known = alloc_format("%s%s:", usual, chosen ? chosen : "");
    char *const wanted = alloc_format("=%.*s:", (int)length, style);
    const bool found = strstr(known, wanted) != NULL;
    free(wanted);
    free(known);
    return found;
}

/* The length of the change of colour that the text starts with, or 0. */
static size_t colour_length(const char *text)
{
    static const char start[] = "\033[", end[] = "m\033[K";
    if (strncmp(text, start, strlen(start)) != 0)
        return 0;
    const char *const style = text + strlen(start);
    const size_t length = strspn(style, "0123456789;");
    return strncmp(style + length, end, strlen(end)) == 0 && is_gcc_colour(style, length)
               ? strlen(start) + length + strlen(end)
               : 0;
}

void gcc_output_add(struct text *out, const struct process *process)
{
    const bool keeps_colour = asks_for_colour(process->command);
    const char *at = text_string(process->err);
    for (const char *const end = at + process->err->length; at < end;) {
        size_t length = keeps_colour ? colour_length(at) : 0;
        if (length) {
            text_add_bytes(out, at, length);
        } else {
            length = *at ? 1 + strcspn(at + 1, "\033") : 1;
            char *const plain = alloc_format("%.*s", (int)length, at);
            render_safe(out, plain);
            free(plain);
        }
        at += length;
    }
}

void gcc_output_show(const struct process *process)
{
    struct text safe = {0};
    gcc_output_add(&safe, process);
    fputs(text_string(&safe), stderr);
    text_free(&safe);
}
