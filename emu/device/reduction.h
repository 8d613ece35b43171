/* reduction.h - what the asynchronous reductions make of memory. */
#ifndef CUEMU_DEVICE_REDUCTION_H
#define CUEMU_DEVICE_REDUCTION_H

#include <cuemu/device/async_calls.h>
#include <stdbool.h>

struct reduction {
    int operation; /* an enum cuemu_atomic, or CUEMU_NO_REDUCTION */
    enum cuemu_element element;
};

/* Whether the hardware has the operation for the element. */
bool reduction_exists(struct reduction reduction);

void reduction_apply(struct reduction reduction, unsigned char *to, const unsigned char *from,
                     uint64_t size);

#endif
