/* console.h - the front end that takes gdb's commands at a prompt, and replies in text. */
#ifndef CUEMU_REPL_CONSOLE_CONSOLE_H
#define CUEMU_REPL_CONSOLE_CONSOLE_H

#include "repl/console/input.h"
#include "repl/engine/debugger.h"

struct display {
    unsigned number;
    char *text;
    char format;
};

struct console {
    struct debugger *debugger;
    struct input input;
    bool echoes; /* commands that are not typed are shown after a prompt */
    struct display *displays;
    size_t display_count;
    unsigned displays_made;

    /* What the user has been told. */
    bool has_shown_focus;
    struct thread_id shown_focus;
    bool has_shown_interrupt; /* a move has stopped for the Ctrl-C in hand */
    bool has_advised_rebuild;

    /* Where a bare `list` and a bare `x` go on. */
    struct place listed;
    unsigned listed_first;
    uint64_t examine_address;
    char examine_format, examine_size;
};

/* Becomes the debugger's front end. The commands, one to a line, come before standard input. */
void console_init(struct console *console, struct debugger *debugger, const char *commands);
void console_free(struct console *console);

/* For a program that starts again. `setup` receives the commands that bring back the breakpoints,
 * displays and settings and then start it; `commands` those that were still to come. */
void console_save(const struct console *console, struct text *setup, struct text *commands);

/* Executes such a setup, and replies only to errors. */
void console_restore(struct console *console, const char *setup);

#endif
