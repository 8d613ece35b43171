#include "ptx/arena.h"

#include "base/alloc.h"

#include <obstack.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ptx_arena {
    struct obstack stack;
    size_t bytes;
};

static void *take_chunk(void *context, long size)
{
    struct ptx_arena *const arena = context;
    arena->bytes += (size_t)size;
    return alloc_resize(NULL, (size_t)size, 1);
}

static void free_chunk(void *context, void *chunk)
{
    (void)context;
    free(chunk);
}

bool ptx_arena_is_full(const struct ptx_arena *arena)
{
    return arena->bytes > (size_t)1 << 30;
}

struct ptx_arena *ptx_arena_create(void)
{
    struct ptx_arena *const arena = alloc_zeroed(1, sizeof *arena);
    obstack_specify_allocation_with_arg(&arena->stack, 0, 0, take_chunk, free_chunk, arena);
    return arena;
}

void ptx_arena_destroy(struct ptx_arena *arena)
{
    obstack_free(&arena->stack, NULL);
    free(arena);
}

void *ptx_allocate(struct ptx_arena *arena, size_t size)
{
    return memset(obstack_alloc(&arena->stack, size), 0, size);
}

char *ptx_copy(struct ptx_arena *arena, const char *text, size_t length)
{
    return obstack_copy0(&arena->stack, text, length);
}

char *ptx_format(struct ptx_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    obstack_vprintf(&arena->stack, format, arguments);
    va_end(arguments);
    obstack_1grow(&arena->stack, '\0');
    return obstack_finish(&arena->stack);
}

void *ptx_one_more(struct ptx_arena *arena, void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    void *const larger = ptx_allocate(arena, (count ? 2 * count : 1) * size);
    return count ? memcpy(larger, items, count * size) : larger;
}
