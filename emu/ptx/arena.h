/* arena.h - memory that lasts as long as one translation, and is freed at once. */
#ifndef CUEMU_PTX_ARENA_H
#define CUEMU_PTX_ARENA_H

#include <stdbool.h>
#include <stddef.h>

struct ptx_arena;

struct ptx_arena *ptx_arena_create(void);
void ptx_arena_destroy(struct ptx_arena *arena);

/* Loops whose work the input decides ask this, and then fail with PTX_TOO_LARGE. */
bool ptx_arena_is_full(const struct ptx_arena *arena);
#define PTX_TOO_LARGE "this is too much PTX: translating it takes more than 1 GiB"

/* Zeroed. */
__attribute__((returns_nonnull)) void *ptx_allocate(struct ptx_arena *arena, size_t size);
__attribute__((returns_nonnull)) char *ptx_copy(struct ptx_arena *arena, const char *text,
                                                size_t length);
__attribute__((format(printf, 2, 3), returns_nonnull)) char *ptx_format(struct ptx_arena *arena,
                                                                        const char *format, ...);

__attribute__((returns_nonnull)) void *ptx_one_more(struct ptx_arena *arena, void *items,
                                                    size_t count, size_t size);

/* As APPEND, for an array in the arena. */
#define PTX_APPEND(arena, items, count)                                                            \
    ((items) = ptx_one_more((arena), (items), (count), sizeof(__typeof__(*(items)))),              \
     &(items)[(count)++])

#endif
