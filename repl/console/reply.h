/* reply.h - the debugger's replies, on standard output. Nothing in them can send an escape to the
 * terminal. */
#ifndef CUEMU_REPL_CONSOLE_REPLY_H
#define CUEMU_REPL_CONSOLE_REPLY_H

#include "base/error.h"
#include "report/finding.h"

#include <stdio.h>

__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

/* As a sentence. */
void say_error(const struct error *error);
void say_finding(const struct finding *finding);

/* Numbered source lines, up to the file's end. Returns the last one shown; 0 if there is none. */
unsigned say_source(struct place place, unsigned first, unsigned last, struct error *error);

/* While quiet, replies are dropped and errors are not. */
void reply_set_quiet(bool quiet);
bool reply_has_colour(void);
unsigned reply_columns(void);

/* Text that lasts as long as the expression which asked for it: `name_xyz(xyz).text`. */
struct label {
    char text[96];
};

struct label name_xyz(struct xyz xyz);

/* "(3,0,0)", or "(3,0,0)-(7,1,0)", for numbers in a grid or a block of that size. */
struct label name_range(uint64_t first, uint64_t last, struct xyz size);

/* "bins.c:11"; interned. */
const char *name_place(struct place place);

#endif
