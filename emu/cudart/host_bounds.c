#include "cudart/host_bounds.h"

#include "cudart/signals.h"
#include "memory/address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

/* What glibc puts before each block. The size includes it, and has flags in its low bits. */
struct block_header {
    uint64_t previous_size, size;
};

enum { FLAG_BITS = 7, FLAG_MAPPED = 2, SMALLEST_BLOCK = 32, MOST_BLOCKS_WALKED = 1 << 16 };

static uint64_t size_of(struct block_header header)
{
    return header.size & ~(uint64_t)FLAG_BITS;
}

static bool read_header(uint64_t at, struct block_header *header)
{
    return signals_peek(header, address_pointer(at), sizeof *header) &&
           size_of(*header) >= SMALLEST_BLOCK && size_of(*header) % sizeof *header == 0;
}

static uint64_t find_heap_start(void)
{
    FILE *const maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return UINT64_MAX;
    uint64_t start = UINT64_MAX;
    char *line = NULL;
    size_t capacity = 0;
    while (start == UINT64_MAX && getline(&line, &capacity, maps) > 0)
        if (strstr(line, " [heap]"))
            start = strtoull(line, NULL, 16);
    free(line);
    fclose(maps);
    return start;
}

/* Data can look like a header. Only the chain of sizes from the heap's start proves that it is. */
static bool is_heap_header(uint64_t wanted)
{
    static uint64_t heap_start;
    if (!heap_start)
        heap_start = find_heap_start();
    if (wanted >= (uintptr_t)sbrk(0))
        return false;
    uint64_t at = heap_start;
    struct block_header header;
    for (unsigned i = 0; i < MOST_BLOCKS_WALKED && at < wanted && read_header(at, &header); i++)
        at += size_of(header);
    return at == wanted;
}

static struct host_bound block_overrun(uint64_t address, uint64_t size)
{
    struct block_header header;
    const uint64_t at = address - sizeof header;
    if (address % sizeof header || !read_header(at, &header))
        return (struct host_bound){0};
    /* A block in the heap also has the first word of the next header. */
    const uint64_t room = size_of(header) - sizeof header.size;
    if (size <= room || header.size & FLAG_MAPPED || !is_heap_header(at))
        return (struct host_bound){0};
    return (struct host_bound){"block from malloc or new", room};
}

struct frame_search {
    uint64_t address, end;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument)
{
    struct frame_search *const search = argument;
    const uint64_t boundary = _Unwind_GetCFA(context);
    if (boundary <= search->address)
        return _URC_NO_REASON;
    search->end = boundary;
    return _URC_END_OF_STACK;
}

/* No object lies across the boundary between two functions' frames. */
static struct host_bound frame_overrun(uint64_t address, uint64_t size)
{
    struct frame_search search = {address, 0};
    const uintptr_t lowest = (uintptr_t)__builtin_frame_address(0);
    if (address > lowest)
        _Unwind_Backtrace(visit_frame, &search);
    if (!search.end || size <= search.end - address)
        return (struct host_bound){0};
    return (struct host_bound){"function's stack frame", search.end - address};
}

struct host_bound host_bounds_overrun(uint64_t address, uint64_t size)
{
    const struct host_bound bound = block_overrun(address, size);
    return bound.holder ? bound : frame_overrun(address, size);
}
