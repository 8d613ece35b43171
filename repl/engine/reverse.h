/* reverse.h - the moves that go back. They return as those of control.h do.
 *
 * Each replays the past once to find where it wants to be, and again to get there. After Ctrl-C the
 * stop is where the replay had got to.
 */
#ifndef CUEMU_REPL_ENGINE_REVERSE_H
#define CUEMU_REPL_ENGINE_REVERSE_H

#include "repl/engine/debugger.h"

/* These move by the focused thread's lines: `count` of them, one but over calls, and to the call of
 * the selected frame. */
const struct stop *reverse_step(struct debugger *debugger, uint64_t count, struct error *error);
const struct stop *reverse_next(struct debugger *debugger, struct error *error);
const struct stop *reverse_finish(struct debugger *debugger, struct error *error);

/* To the latest breakpoint or watchpoint, or else to the first line of the launch. */
const struct stop *reverse_continue(struct debugger *debugger, struct error *error);

/* From one access of the latest race to the other. */
const struct stop *reverse_other_access(struct debugger *debugger, struct error *error);

#endif
