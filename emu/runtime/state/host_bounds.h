/* host_bounds.h - where ordinary host memory is known to end. Nothing records the program's own
 * objects, so the bounds are those that the stack and glibc's allocator keep for themselves, and
 * those of local variables in debug information.
 */
#ifndef CUEMU_RUNTIME_STATE_HOST_BOUNDS_H
#define CUEMU_RUNTIME_STATE_HOST_BOUNDS_H

#include <stdint.h>

struct host_bound {
    const char *holder; /* in words; NULL if the range is not known to overrun anything */
    uint64_t room;      /* the object has at most this many bytes from the address on */
};

/* What the range certainly runs out of. Callers hold the runtime's lock. */
struct host_bound host_bounds_overrun(uint64_t address, uint64_t size);

#endif
