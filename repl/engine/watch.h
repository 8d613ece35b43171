/* watch.h - watchpoints: what they cover, and the values before and after an access. */
#ifndef CUEMU_REPL_ENGINE_WATCH_H
#define CUEMU_REPL_ENGINE_WATCH_H

#include "repl/engine/debugger.h"

/* Gives the watchpoint's text a meaning in the focused thread. */
bool watch_resolve(struct debugger *debugger, struct breakpoint *watch, struct error *error);

/* In a whole program, resolves what waited for this launch, and drops what ended with the last. */
void watch_enter_launch(struct debugger *debugger);

/* Call it before leaving an event: if that is a watched write, it becomes pending. */
void watch_arm(struct debugger *debugger);

/* Makes the current event, a write, pending. */
void watch_take_snapshot(struct debugger *debugger);

/* A write's own race, and the load of a copy, come between its check and the store itself. */
bool watch_may_precede_store(const struct write_snapshot *write, const struct event *event);

/* Call it at each event while a write is pending. True if the write is done and a watchpoint
 * triggers; then the snapshot is shown, and those that triggered are hit. */
bool watch_complete(struct debugger *debugger, bool counts);

/* Notes the value that the current event, an access, is about to touch. */
void watch_note_access(struct debugger *debugger, struct breakpoint *watch);

/* Gives the hit its texts, as the focused thread sees the values. */
void watch_fill_hit(struct debugger *debugger, const struct breakpoint *watch, bool is_write,
                    struct hit *hit);

/* For when the launch has moved by other means. */
void watch_forget(struct debugger *debugger);

#endif
