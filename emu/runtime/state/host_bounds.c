#include "runtime/state/host_bounds.h"

#include "base/alloc.h"
#include "base/map.h"
#include "memory/address.h"
#include "runtime/state/safe_read.h"
#include "symbols/debug_info.h"
#include "symbols/locate.h"

#include <dwarf.h>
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
    return safe_read(header, address_pointer(at), sizeof *header) &&
           size_of(*header) >= SMALLEST_BLOCK && size_of(*header) % sizeof *header == 0;
}

static uint64_t find_heap_start(void)
{
    FILE *const maps = fopen("/proc/thread-self/maps", "re");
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
    uintptr_t pc; /* in the function whose frame holds the address */
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument)
{
    struct frame_search *const search = argument;
    const uint64_t boundary = _Unwind_GetCFA(context);
    if (boundary <= search->address) {
        search->pc = _Unwind_GetIP(context) - 1;
        return _URC_NO_REASON;
    }
    search->end = boundary;
    return _URC_END_OF_STACK;
}

/* An optimiser may give one place to several objects, not all of which have a name. */
static bool is_unoptimised(uintptr_t pc)
{
    const char *const producer = debug_info_producer(pc);
    if (!producer || strncmp(producer, "GNU C", strlen("GNU C")) != 0 || !strstr(producer, " -g"))
        return false;
    bool is_plain = true;
    for (const char *flag = strstr(producer, " -O"); flag; flag = strstr(flag + 1, " -O"))
        is_plain = flag[strlen(" -O")] == '0';
    return is_plain;
}

/* The bytes from an offset in the frame to the end of this variable, or 0 if it is not there. One
 * that is declared after the line may have lent its place to a temporary. */
static uint64_t room_in(Dwarf_Die *variable, int64_t offset, unsigned line)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *location = NULL;
    size_t length = 0;
    Dwarf_Die type;
    Dwarf_Word size = 0;
    int declared = 0;
    if (!dwarf_attr(variable, DW_AT_location, &attribute) ||
        dwarf_getlocation(&attribute, &location, &length) != 0 || length != 1 ||
        location->atom != DW_OP_fbreg ||
        !dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &attribute), &type) ||
        dwarf_aggregate_size(&type, &size) != 0 || dwarf_decl_line(variable, &declared) != 0 ||
        (unsigned)declared > line)
        return 0;
    const uint64_t into = (uint64_t)offset - location->number;
    return into < size ? size - into : 0;
}

static uint64_t find_room(uintptr_t pc, int64_t offset)
{
    struct place places[8];
    const size_t place_count = locate_pc(pc, places, COUNT_OF(places));
    uint64_t room = 0;
    Dwarf_Die *scopes = NULL;
    debug_info_lock();
    const size_t count = place_count && is_unoptimised(pc) ? debug_info_scopes(pc, &scopes) : 0;
    for (size_t i = 0; i < count && !room; i++) {
        Dwarf_Die child;
        for (int end = dwarf_child(&scopes[i], &child); !end && !room;
             end = dwarf_siblingof(&child, &child))
            room = room_in(&child, offset, places[place_count - 1].line);
    }
    debug_info_unlock();
    free(scopes);
    return room;
}

/* GCC places locals from the frame's end. 0 if no variable is known to be there. */
static uint64_t room_in_local(const struct frame_search *search)
{
    static struct map rooms;
    const int64_t offset = (int64_t)(search->address - search->end);
    const uint64_t key = hash_number(hash_number(0, search->pc), (uint64_t)offset);
    uint64_t *room = map_get(&rooms, key);
    if (!room) {
        room = alloc_zeroed(1, sizeof *room);
        *room = find_room(search->pc, offset);
        map_put(&rooms, key, room);
    }
    return *room;
}

/* No object lies across the boundary between two functions' frames. */
static struct host_bound frame_overrun(uint64_t address, uint64_t size)
{
    struct frame_search search = {.address = address};
    const uintptr_t lowest = (uintptr_t)__builtin_frame_address(0);
    if (address > lowest)
        _Unwind_Backtrace(visit_frame, &search);
    const uint64_t room = search.end ? room_in_local(&search) : 0;
    if (room && size > room)
        return (struct host_bound){"local variable", room};
    if (!search.end || size <= search.end - address)
        return (struct host_bound){0};
    return (struct host_bound){"function's stack frame", search.end - address};
}

struct host_bound host_bounds_overrun(uint64_t address, uint64_t size)
{
    const struct host_bound bound = block_overrun(address, size);
    return bound.holder ? bound : frame_overrun(address, size);
}
