/* waits.h - missing waits between streams, and between a stream and the host.
 *
 * Work runs as it is issued, so a program that forgets a wait still gets the result it hoped for.
 * This follows the order that CUDA promises instead, for the latest 64 accesses that are known for
 * certain: the first row of each copy and fill, and what a kernel wrote where its arguments point.
 */
#ifndef CUEMU_CUDART_WAITS_H
#define CUEMU_CUDART_WAITS_H

#include "cudart/call.h"

/* The accesses that are sure to be over at some point. Start from {0}. */
struct horizon {
    uint64_t newest; /* the serial number that bit 0 stands for */
    uint64_t bits;
};

enum stream_bond { STREAM_LEGACY, STREAM_BLOCKING, STREAM_FREE };

struct stream_order {
    enum stream_bond bond;
    struct horizon horizon;
};

struct stream_access {
    uint64_t address, size;
    bool is_write;
    const char *kernel; /* NULL for a copy or a fill */
    const void *caller; /* of a copy or a fill: the return address of its call */
    const char *name;   /* and the function called */
    struct place place; /* of a kernel: its launch */
};

/* These enclose each piece of a stream's work. The stream is NULL if it has been destroyed. */
void waits_begin(const struct stream_order *stream);
void waits_end(struct stream_order *stream);

/* Within a piece of work: it accesses memory, reaches an event, waits for one, or holds up the host
 * (or runs the host's code) until it is done. */
void waits_access(struct stream_access access);
struct horizon waits_now(void);
void waits_after(struct horizon horizon);
void waits_block_host(void);

void waits_for_event(struct horizon horizon);
void waits_for_stream(const struct stream_order *stream);
void waits_for_device(void);

/* A fault in host code. True if it came from memory that a stream may still be using: then it has
 * been reported, and the instruction can be tried again. */
bool waits_explains_fault(uint64_t address, enum access_kind access, uintptr_t pc);

#endif
