/* terminal.h - typed lines, with readline's editing, completion and a history that lasts.
 *
 * Ctrl-C drops the line in hand and prompts again. Readline has one state for the whole process.
 */
#ifndef CUEMU_REPL_CONSOLE_TERMINAL_H
#define CUEMU_REPL_CONSOLE_TERMINAL_H

struct debugger;

/* What was entered, for the caller to free; NULL at the end of the input. Pasted text may be
 * several lines. */
char *terminal_read(struct debugger *debugger);

/* ---- complete.c ---- */

/* Makes readline complete that debugger's commands, variables, functions and files. */
void complete_for(struct debugger *chosen);

#endif
