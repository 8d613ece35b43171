#include "repl/console/label.h"

#include "base/xyz.h"
#include "report/render.h"

#include <stdio.h>
#include <string.h>

struct label label_xyz(struct xyz xyz)
{
    struct label label;
    snprintf(label.text, sizeof label.text, XYZ_FORMAT, XYZ_ARGUMENTS(xyz));
    return label;
}

struct label label_range(uint64_t first, uint64_t last, struct xyz size)
{
    struct label label = label_xyz(xyz_from_linear(first, size));
    size_t length = strlen(label.text);
    if (last != first)
        snprintf(label.text + length, sizeof label.text - length, "-%.40s",
                 label_xyz(xyz_from_linear(last, size)).text);
    return label;
}

const char *label_place(struct place place)
{
    struct text text = {0};
    render_place(&text, place);
    const char *name = intern(text_string(&text));
    text_free(&text);
    return name;
}

struct label label_thread(const struct debugger *debugger, struct thread_id who)
{
    const struct launch_config *config = debugger_config(debugger);
    struct label label;
    snprintf(label.text, sizeof label.text, "block %.36s, thread %.36s",
             label_xyz(xyz_from_linear(who.block, config->grid)).text,
             label_xyz(xyz_from_linear(who.thread, config->block)).text);
    return label;
}

const char *label_breakpoint_kind(enum breakpoint_kind kind, bool is_temporary)
{
    switch (kind) {
    case WATCH_WRITE:
        return "Watchpoint";
    case WATCH_READ:
        return "Read watchpoint";
    case WATCH_ACCESS:
        return "Access (read/write) watchpoint";
    default:
        return is_temporary ? "Temporary breakpoint" : "Breakpoint";
    }
}
