/* descriptor.h - the operands that wgmma finds in shared memory, through a 64-bit descriptor.
 *
 * An operand belongs to the shared variable that it starts in, and may not leave that.
 */
#ifndef CUEMU_DEVICE_DESCRIPTOR_H
#define CUEMU_DEVICE_DESCRIPTOR_H

#include "check/async.h"
#include "device/math/matrix.h"

/* The bits of a descriptor that mean something. */
#define DESCRIPTOR_FIELDS UINT64_C(0xc00e3fff3fff3fff)

enum { DESCRIPTOR_ROWS_PER_STRIP = 16, DESCRIPTOR_MOST_STRIPS = 32 };

/* Some strips of A or B. Each is made of rows of 16 bytes. */
struct shared_operand {
    char name;
    uint64_t descriptor;
    bool is_transposed;
    unsigned first_strip, strip_count;
    /* descriptor_take fills these in. */
    const unsigned char *variable; /* NULL, after a finding, if it cannot be read */
    uint32_t rows[DESCRIPTOR_MOST_STRIPS * DESCRIPTOR_ROWS_PER_STRIP]; /* offsets in that */
};

/* Checks the operand's bytes, and makes them the operation's. */
void descriptor_take(struct async_operation *operation, struct shared_operand *operand);

/* Counts from the operand's first strip. */
void descriptor_read_strip(const struct shared_operand *operand, unsigned index,
                           struct matrix_strip *strip);

/* "start 0x400, leading offset 128, stride 256, no swizzle", which the caller frees. */
char *descriptor_text(uint64_t descriptor);

#endif
