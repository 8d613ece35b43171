/* return_value.h - catching the value that a call in a device thread returns.
 *
 * The value is gone by the thread's next event, so the call is made to return through a routine
 * that copies it. One call is awaited at a time, and only on x86-64.
 */
#ifndef CUEMU_REPL_ENGINE_RETURN_VALUE_H
#define CUEMU_REPL_ENGINE_RETURN_VALUE_H

#include "repl/engine/frame_view.h"

/* Awaits the view's frame, if it is a real call of unoptimized code and returns something. */
void return_value_await(const struct frame_view *view);

/* Ends the wait, as must be done before the launch goes back or ends. Returns the value's type and
 * gives its contents, or returns NULL if the call has not returned. */
const struct type *return_value_collect(const struct debugger *debugger, struct contents *contents);

/* The true return address, given the word that stands for it on a stack. */
uintptr_t return_value_real_address(uintptr_t word);

#endif
