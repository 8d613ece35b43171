/* thread_list.h - tables of the focused block's threads, with those at one place folded. */
#ifndef CUEMU_REPL_CONSOLE_THREAD_LIST_H
#define CUEMU_REPL_CONSOLE_THREAD_LIST_H

#include "repl/engine/debugger.h"

void thread_list_show(struct debugger *debugger, unsigned first, unsigned count);

/* All of them, by warp and lane. */
void thread_list_show_warps(struct debugger *debugger);

#endif
