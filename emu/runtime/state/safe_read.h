/* safe_read.h - touching memory of the program's choosing, which may not be there. */
#ifndef CUEMU_RUNTIME_STATE_SAFE_READ_H
#define CUEMU_RUNTIME_STATE_SAFE_READ_H

#include <stdbool.h>
#include <stddef.h>

/* Each is false if it faulted. */
bool safe_read(void *to, const void *from, size_t size);
bool safe_read_guard(void (*work)(void *context), void *context);

/* For the handler of a bad access. Returns only if the thread is in neither of those. */
void safe_read_recover(void);

#endif
