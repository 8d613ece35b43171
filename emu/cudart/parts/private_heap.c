/* private_heap.c - keeps cuemu's memory out of the program's heap.
 *
 * Host code that overruns a block would otherwise ruin cuemu's tables, and leave malloc unfit for
 * the report. So these stand in front of the allocator. What cuemu asks for, and what libdw or
 * stdio ask for on its behalf, comes from a second instance of glibc's; the rest passes through.
 * A program that brings an allocator of its own shares that with cuemu.
 */
#include "cudart/parts/own_code.h"
#include "runtime/state/call.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct allocator {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void (*free)(void *block);
};

/* Before each of cuemu's blocks. Where the mark is, glibc has the top half of a block's size. */
struct header {
    uint64_t size;
    uint64_t mark_and_offset; /* the offset is from what the allocator gave to the block */
};

static const uint64_t MARK = 0xc0e3b10cULL << 32, OFFSET_BITS = UINT32_MAX;

static struct allocator programs, own;
static bool has_own, may_use_own;

static void find_in(void *library, struct allocator *allocator)
{
#define FIND(name) allocator->name = (__typeof__(allocator->name))dlsym(library, #name)
    FIND(calloc);
    FIND(realloc);
    FIND(aligned_alloc);
    FIND(posix_memalign);
    FIND(free);
    FIND(malloc);
}

/* Other libraries allocate before this one's constructor runs, while there is only one thread. */
static const struct allocator *next(void)
{
    if (__builtin_expect(!programs.malloc, false))
        find_in(RTLD_NEXT, &programs);
    return &programs;
}

/* Another thread may have been inside the allocator, whose locks fork knows nothing of. */
static void after_fork(void)
{
    may_use_own &= !call_has_been_made();
}

__attribute__((constructor)) static void make_own_heap(void)
{
    void *const libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (!libc || !own_code_holds(dlsym(RTLD_DEFAULT, "free")) ||
        (void *)next()->malloc != dlsym(libc, "malloc"))
        return;
    void *const second = dlmopen(LM_ID_NEWLM, LIBC_SO, RTLD_LAZY);
    if (!second)
        return;
    find_in(second, &own);
    pthread_atfork(NULL, NULL, after_fork);
    has_own = may_use_own = true;
}

#define IS_FOR_CUEMU()                                                                             \
    (may_use_own && (call_lock_depth || own_code_holds(__builtin_return_address(0))))

/* Inlined, so that a fault on a device pointer is seen to be free's. */
__attribute__((always_inline)) static inline struct header *header_of(void *block)
{
    struct header *const header = block && has_own ? (struct header *)block - 1 : NULL;
    return header && (header->mark_and_offset & ~OFFSET_BITS) == MARK ? header : NULL;
}

static size_t room_for(size_t size, size_t alignment)
{
    size_t room;
    return __builtin_add_overflow(size, alignment, &room) ? SIZE_MAX : room;
}

/* Takes room_for(size, alignment) bytes, or NULL. */
static void *make_block(char *room, size_t size, size_t alignment)
{
    if (!room) {
        errno = ENOMEM;
        return NULL;
    }
    const size_t offset = alignment - (uintptr_t)room % alignment;
    ((struct header *)(room + offset))[-1] = (struct header){size, MARK | offset};
    return room + offset;
}

static void *allocate_own(size_t size, size_t alignment)
{
    alignment = alignment > sizeof(struct header) ? alignment : sizeof(struct header);
    return make_block(own.malloc(room_for(size, alignment)), size, alignment);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

CUEMU_EXPORT void *malloc(size_t size)
{
    return IS_FOR_CUEMU() ? allocate_own(size, 0) : next()->malloc(size);
}

CUEMU_EXPORT void *calloc(size_t count, size_t size)
{
    size_t bytes;
    if (!IS_FOR_CUEMU() || __builtin_mul_overflow(count, size, &bytes))
        return next()->calloc(count, size);
    return make_block(own.calloc(1, room_for(bytes, sizeof(struct header))), bytes,
                      sizeof(struct header));
}

CUEMU_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return IS_FOR_CUEMU() ? allocate_own(size, alignment) : next()->aligned_alloc(alignment, size);
}

CUEMU_EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!IS_FOR_CUEMU())
        return next()->posix_memalign(block, alignment, size);
    *block = allocate_own(size, alignment);
    return *block ? 0 : ENOMEM;
}

CUEMU_EXPORT void free(void *block)
{
    struct header *const header = header_of(block);
    if (!header) {
        next()->free(block);
    } else if (may_use_own) {
        char *const room = (char *)block - (header->mark_and_offset & OFFSET_BITS);
        own.free(room);
    }
}

CUEMU_EXPORT void *realloc(void *block, size_t size)
{
    struct header *const header = header_of(block);
    if (!block && IS_FOR_CUEMU())
        return allocate_own(size, 0);
    if (!header)
        return next()->realloc(block, size);
    if (may_use_own && (header->mark_and_offset & OFFSET_BITS) == sizeof *header)
        return make_block(own.realloc(header, room_for(size, sizeof *header)), size,
                          sizeof *header);
    void *const moved = malloc(size);
    if (moved) {
        memcpy(moved, block, size < header->size ? size : header->size);
        free(block);
    }
    return moved;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
