/* host_symbol.h - host code that uses its own copy of a __device__ or __constant__ variable.
 *
 * That copy only names the variable to the symbol calls. Some programs do keep data in it, and hold
 * it equal to the device's by copies. So a use is judged by its effect: a read that gives another
 * value than the device has is reported at once, and a write that a kernel did not see at the end,
 * when no copy can follow.
 */
#ifndef CUEMU_RUNTIME_CHECK_HOST_SYMBOL_H
#define CUEMU_RUNTIME_CHECK_HOST_SYMBOL_H

/* Call before each kernel runs. */
void host_copy_note_launch(void);

void host_copy_report_lost_writes(void);

#endif
