/* label.h - how replies name threads, places and breakpoints. */
#ifndef CUEMU_REPL_CONSOLE_LABEL_H
#define CUEMU_REPL_CONSOLE_LABEL_H

#include "repl/engine/debugger.h"

/* Text that lasts as long as the expression which asked for it: `label_xyz(xyz).text`. */
struct label {
    char text[96];
};

struct label label_xyz(struct xyz xyz);

/* "(3,0,0)", or "(3,0,0)-(7,1,0)", for numbers in a grid or a block of that size. */
struct label label_range(uint64_t first, uint64_t last, struct xyz size);

/* "block (1,0,0), thread (3,0,0)". */
struct label label_thread(const struct debugger *debugger, struct thread_id who);

/* "bins.c:11"; interned. */
const char *label_place(struct place place);

/* "Temporary breakpoint", "Read watchpoint"... */
const char *label_breakpoint_kind(enum breakpoint_kind kind, bool is_temporary);

#endif
