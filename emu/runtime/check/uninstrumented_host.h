/* uninstrumented_host.h - host code that the plugin did not compile, whose reads cannot be seen.
 *
 * Most such code waits as it should, so the run says that they went unchecked only on a sign of an
 * early read: the code is handed a pointer to what a stream may still be writing, or it issues work
 * that writes memory within its reach and then frees memory or exits without asking to wait.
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
