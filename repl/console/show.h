/* show.h - telling the user where the launch has stopped, and moving the focus there. */
#ifndef CUEMU_REPL_CONSOLE_SHOW_H
#define CUEMU_REPL_CONSOLE_SHOW_H

#include "repl/console/reply.h"
#include "repl/engine/frame_view.h"
#include "repl/engine/motion.h"

/* Reports the outcome of a move. `from` is where the focused thread was: a frame's heading is shown
 * only if it is another one now. In a whole program, the end of a launch that was to run on lets
 * the host's code go on. */
void stop_report(struct debugger *debugger, enum outcome outcome, struct position from);

/* Moves the focus, and says so if it is another thread. */
void stop_focus(struct debugger *debugger, struct thread_id who);

/* The selected frame's heading if asked for, and its line; or why the thread has none. */
void stop_show_place(struct debugger *debugger, bool with_heading);

/* "scale (in=0x..., n=4) at scale.cu:9" and a newline. */
void stop_show_frame(struct viewpoint *viewpoint, size_t index);

/* "block (1,0,0), thread (3,0,0)". */
struct label stop_name_thread(const struct debugger *debugger, struct thread_id who);

/* Each `display` from this number on. */
void stop_show_displays(struct debugger *debugger, unsigned first_number);

#endif
