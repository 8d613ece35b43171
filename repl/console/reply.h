/* reply.h - the debugger's replies, on standard output. Nothing in them can send an escape to the
 * terminal. */
#ifndef CUEMU_REPL_CONSOLE_REPLY_H
#define CUEMU_REPL_CONSOLE_REPLY_H

#include "base/error.h"
#include "report/finding.h"

#include <stdio.h>

__attribute__((format(printf, 1, 2))) void reply(const char *format, ...);

/* As a sentence. */
void reply_error(const struct error *error);
void reply_finding(const struct finding *finding);

/* Numbered source lines, up to the file's end. Returns the last one shown; 0 if there is none. */
unsigned reply_source(struct place place, unsigned first, unsigned last, struct error *error);

/* While quiet, replies are dropped and errors are not. */
void reply_set_quiet(bool quiet);
bool reply_has_colour(void);
unsigned reply_columns(void);

#endif
