/* alloc.h - memory for small things, which callers need not check.
 *
 * Anything whose size a user chooses is allocated with malloc or mmap and fails with an error.
 */
#ifndef CUEMU_BASE_ALLOC_H
#define CUEMU_BASE_ALLOC_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed, and never NULL. */
__attribute__((returns_nonnull)) void *alloc_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *alloc_resize(void *old, size_t count, size_t size);

/* A copy, or NULL for NULL. */
char *alloc_string(const char *string);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *alloc_format(const char *format, ...);

/* Makes room for one more element after `count`. The array grows whenever count reaches a power
 * of two, so it needs no capacity beside it. The new element is zeroed. */
__attribute__((returns_nonnull)) void *alloc_one_more(void *items, size_t count, size_t size);

/* Appends a zeroed element to the array `items` of length `count`, and gives its address. */
#define APPEND(items, count)                                                                       \
    ((items) = alloc_one_more((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++])

/* What happens when a small allocation fails. It must not return. The default aborts. */
void alloc_on_failure(void (*handler)(void));

/* For a broken invariant, which is a bug in cuemu: explains and aborts. */
__attribute__((noreturn, format(printf, 1, 2))) void internal_error(const char *format, ...);

#endif
