#include "ptx/arena.h"

#include "base/alloc.h"

#include <obstack.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ptx_arena {
    struct obstack stack;
};

static void *obstack_chunk_alloc(size_t size)
{
    return alloc_resize(NULL, size, 1);
}

#define obstack_chunk_free free

struct ptx_arena *ptx_arena_create(void)
{
    struct ptx_arena *const arena = alloc_zeroed(1, sizeof *arena);
    obstack_init(&arena->stack);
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
