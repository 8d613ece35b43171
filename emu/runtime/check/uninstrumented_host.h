/* uninstrumented_host.h - host code that the plugin did not compile, whose reads cannot be seen.
 *
 * The run says that they went unchecked if such code could have made an early read: it is handed a
 * pointer to what a stream may still be writing, or work that writes memory within its reach is
 * issued in one call from it and not waited for before that call returns.
 */
#ifndef CUEMU_RUNTIME_CHECK_UNINSTRUMENTED_HOST_H
#define CUEMU_RUNTIME_CHECK_UNINSTRUMENTED_HOST_H

#include "runtime/check/mark.h"

bool uninstrumented_host_contains(const void *function);

/* Within the call that issued the work. */
void uninstrumented_host_note_work(struct finished_work *work);

/* The running call has waited for the mark's work. */
void uninstrumented_host_note_wait(const struct mark *mark);

#endif
