/* show.h - the replies that stops and commands share: the focus, frames, displays and values. */
#ifndef CUEMU_REPL_CONSOLE_SHOW_H
#define CUEMU_REPL_CONSOLE_SHOW_H

#include "repl/console/console.h"
#include "repl/engine/frame_view.h"

/* Names the focused thread, unless it was the last to be named. */
void show_focus_change(struct console *console);

/* The selected frame's heading if asked for, and its line; or why the thread has none. */
void show_place(struct console *console, bool with_heading);

/* "scale (in=0x..., n=4) at scale.cu:9" and a newline. */
void show_frame(struct frame_view *view, size_t index);

/* Each `display` from this number on. */
void show_displays(struct console *console, unsigned first_number);

/* Shows a value as `print` does, and gives its contents to the history. */
void show_value(struct debugger *debugger, const struct type *type, struct contents contents,
                char format);

#endif
