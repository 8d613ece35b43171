/* show_stop.h - telling the user where a move has ended, and why. */
#ifndef CUEMU_REPL_CONSOLE_SHOW_STOP_H
#define CUEMU_REPL_CONSOLE_SHOW_STOP_H

#include "repl/console/console.h"

/* False if the stop is NULL, so that a handler can end with `return show_stop(console, move())`. */
bool show_stop(struct console *console, const struct stop *stop);

#endif
