/* printf_buffer.h - what kernels print, and when it appears.
 *
 * As on a GPU, printf's text waits for the next launch or synchronizing call, and cuPrintf's for
 * cudaPrintfDisplay. Under a debugger printf's text appears at once.
 */
#ifndef CUEMU_RUNTIME_STATE_PRINTF_BUFFER_H
#define CUEMU_RUNTIME_STATE_PRINTF_BUFFER_H

#include <stdbool.h>

/* Puts itself in front of the device's print hook. */
void output_start(void);

void printf_buffer_flush(void);
void output_discard(void);

/* Whether a kernel has called printf since the last output_reset. */
bool output_was_used(void);
void output_reset(void);

/* Flushes, and tells the user of any text that a GPU would never have shown. */
void output_finish(void);

#endif
