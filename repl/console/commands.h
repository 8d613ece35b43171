/* commands.h - the one table of commands, and their handlers.
 *
 * A handler gets its arguments without the spaces around them. One that fails has changed nothing.
 */
#ifndef CUEMU_REPL_CONSOLE_COMMANDS_H
#define CUEMU_REPL_CONSOLE_COMMANDS_H

#include "repl/console/console.h"

typedef bool command_handler(struct console *console, const char *arguments, struct error *error);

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

/* Executes one line, or says why not. */
void command_execute(struct console *console, const char *line, bool is_repeatable);

/* For handlers: a number from 1 on, which is 1 if there are no arguments. */
bool command_count(const char *arguments, uint64_t *count, struct error *error);
bool command_takes_nothing(const char *arguments, struct error *error);

/* Moves *arguments past the word and the spaces after it, if it comes first. */
bool command_accept(const char **arguments, const char *word);

/* Moves *arguments past a format such as /x. The format is 0 if there is none. */
bool command_format(const char **arguments, char *format, struct error *error);

/* These add the commands that bring back the present state in a new process. Breakpoints keep their
 * numbers. */
void command_save_settings(const struct console *console, struct text *out);
void command_save_breakpoints(const struct breakpoints *list, struct text *out);

command_handler command_help, command_source, command_quit, command_echo;

/* cmd_run.c */
command_handler command_run, command_start, command_continue, command_step, command_next,
    command_finish, command_until, command_step_warp, command_step_block, command_barrier,
    command_reverse_step, command_reverse_next, command_reverse_continue, command_reverse_finish,
    command_other;

/* cmd_break.c */
command_handler command_break, command_tbreak, command_watch, command_rwatch, command_awatch,
    command_delete, command_disable, command_enable, command_ignore, command_condition,
    command_clear, command_info_breakpoints;

/* cmd_focus.c */
command_handler command_thread, command_block, command_cuda;

/* cmd_print.c */
command_handler command_print, command_whatis, command_ptype, command_examine, command_display,
    command_undisplay, command_set_variable, command_info_display;

/* cmd_stack.c */
command_handler command_backtrace, command_frame, command_up, command_down, command_list,
    command_info_locals, command_info_args;

/* cmd_map.c */
command_handler command_map;

/* cmd_who.c */
command_handler command_who;

/* cmd_info.c */
command_handler command_info;

/* cmd_set.c */
command_handler command_set, command_show;

#endif
