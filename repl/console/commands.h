/* commands.h - the one table of commands, and their handlers.
 *
 * A handler gets its arguments without the spaces around them. One that fails has changed nothing.
 */
#ifndef CUEMU_REPL_CONSOLE_COMMANDS_H
#define CUEMU_REPL_CONSOLE_COMMANDS_H

#include "repl/engine/debugger.h"

typedef bool command_handler(struct debugger *debugger, const char *arguments, struct error *error);

enum completion {
    COMPLETE_NOTHING,
    COMPLETE_EXPRESSION,
    COMPLETE_LOCATION,
    COMPLETE_FILE,
    COMPLETE_COMMAND,
    COMPLETE_SWITCH,
};

enum repetition { REPEAT_NEVER, REPEAT_WHOLE, REPEAT_BARE };

/* A table ends with a NULL name. */
struct command {
    const char *name;
    const char *aliases; /* each between spaces: " b br " */
    command_handler *handler;
    enum completion completion;
    enum repetition repetition; /* what Enter does after it */
    const char *usage;
    const char *help;    /* its first line is the summary */
    const char *heading; /* on the first of a group */
    const struct command *subcommands;
};

extern const struct command command_table[], info_table[], set_table[];

/* The command that the line's first word is, abbreviates or is an alias of. Moves *line on to the
 * arguments. `prefix` is what led to this table, such as "info ". */
const struct command *command_find(const struct command *table, const char *prefix,
                                   const char **line, struct error *error);

/* Obeys one line, or says why not. */
void command_execute(struct debugger *debugger, const char *line, bool is_repeatable);

/* For handlers: a number from 1 on, which is 1 if there are no arguments. */
bool command_count(const char *arguments, uint64_t *count, struct error *error);
bool command_takes_nothing(const char *arguments, struct error *error);

/* Moves *arguments past the word and the spaces after it, if it comes first. */
bool command_accept(const char **arguments, const char *word);

/* Moves *arguments past a format such as /x. The format is 0 if there is none. */
bool command_format(const char **arguments, char *format, struct error *error);

/* Adds the commands that give the settings their present values. */
void command_save_settings(const struct debugger *debugger, struct text *out);

/* Goes on with a whole program that has just begun a launch. */
void command_enter_launch(struct debugger *debugger);

/* The threads of the focused block from `first` on, with those at one place folded. */
void command_list_threads(struct debugger *debugger, unsigned first, unsigned count);

command_handler command_help, command_source, command_quit, command_echo;

/* forward.c */
command_handler command_run, command_start, command_continue, command_step, command_next,
    command_finish, command_until, command_step_warp, command_step_block, command_barrier;

/* backward.c */
command_handler command_reverse_step, command_reverse_next, command_reverse_continue,
    command_reverse_finish, command_other;

/* stopping.c */
command_handler command_break, command_tbreak, command_watch, command_rwatch, command_awatch,
    command_delete, command_disable, command_enable, command_ignore, command_condition,
    command_clear, info_breakpoints;

/* focus.c */
command_handler command_thread, command_block, command_cuda;

/* looking.c */
command_handler command_print, command_whatis, command_ptype, command_examine, command_display,
    command_undisplay, set_variable, info_display;

/* stack.c */
command_handler command_backtrace, command_frame, command_up, command_down, command_list,
    info_locals, info_args;

/* map.c */
command_handler command_map;

/* who.c */
command_handler command_who;

/* info.c */
command_handler command_info;

/* settings.c */
command_handler command_set, command_show;

/* Shows a value as `print` does, and gives its contents to the history. */
void command_show_value(struct debugger *debugger, const struct type *type,
                        struct contents contents, char format);

#endif
