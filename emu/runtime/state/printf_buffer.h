/* printf_buffer.h - what kernels print, and when it appears.
 *
 * As on a GPU, printf's text waits for the next launch or synchronizing call, and cuPrintf's for
 * cudaPrintfDisplay. Under a debugger printf's text appears at once.
 */
#ifndef CUEMU_RUNTIME_STATE_PRINTF_BUFFER_H
#define CUEMU_RUNTIME_STATE_PRINTF_BUFFER_H

#include "runtime/state/call.h"

#include <stdio.h>

/* Puts itself in front of the device's print hook. */
void printf_buffer_start(void);

void printf_buffer_flush(void);
void printf_buffer_discard(void);

/* Whether a kernel has called printf since the last printf_buffer_reset. */
bool printf_buffer_was_used(void);
void printf_buffer_reset(void);

/* Flushes, and tells the user of any text that a GPU would never have shown. */
void printf_buffer_finish(void);

/* cuPrintf's ring. Showing it empties it. */
cudaError_t printf_buffer_start_ring(size_t bytes);
cudaError_t printf_buffer_show_ring(FILE *file, bool show_thread);
cudaError_t printf_buffer_end_ring(void);

#endif
