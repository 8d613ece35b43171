/* control.h - the moves that run a launch forwards, and the choice of a thread.
 *
 * A move returns its stop. One that cannot be made returns NULL, and has changed nothing.
 */
#ifndef CUEMU_REPL_ENGINE_CONTROL_H
#define CUEMU_REPL_ENGINE_CONTROL_H

#include "repl/engine/debugger.h"

/* Runs from the beginning. A whole program that has been started is replaced by a new process. */
const struct stop *control_start(struct debugger *debugger, bool stops_at_first_line,
                                 struct error *error);

/* Goes on with a whole program that has just begun a launch. */
const struct stop *control_enter_launch(struct debugger *debugger);

/* Stops at the current breakpoint only on its `count`-th hit from now. */
const struct stop *control_continue(struct debugger *debugger, uint64_t count, struct error *error);

/* These move the focused thread: by a line, by a line but over calls, and out of its selected
 * frame. If it has exited, they go to the next line of any thread. */
const struct stop *control_step(struct debugger *debugger, struct error *error);
const struct stop *control_next(struct debugger *debugger, struct error *error);
const struct stop *control_finish(struct debugger *debugger, struct error *error);

/* To a location of sites_resolve, or with "" to a later line. */
const struct stop *control_until(struct debugger *debugger, const char *location,
                                 struct place listed, struct error *error);

/* These pass breakpoints, but not findings or watchpoints. The group is the `size` threads, aligned
 * to that number, that include the focused one. */
const struct stop *control_finish_launch(struct debugger *debugger, struct error *error);
const struct stop *control_step_group(struct debugger *debugger, unsigned size, uint64_t times,
                                      struct error *error);
const struct stop *control_run_to_barrier(struct debugger *debugger, uint64_t times,
                                          struct error *error);

/* Focuses on a thread of the launch. False if its block is not resident; then the second runs on to
 * its start, or replays the launch up to there. */
bool control_select_thread(struct debugger *debugger, struct thread_id who);
const struct stop *control_run_to_thread(struct debugger *debugger, struct thread_id who);

#endif
