#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*failure_handler)(void);

void alloc_on_failure(void (*handler)(void))
{
    failure_handler = handler;
}

static void *checked(void *memory)
{
    if (memory)
        return memory;
    if (failure_handler)
        failure_handler();
    fputs("cuemu: out of memory\n", stderr);
    abort();
}

void *alloc_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *alloc_resize(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

char *alloc_string(const char *string)
{
    return string ? checked(strdup(string)) : NULL;
}

char *alloc_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *result = NULL;
    const int length = vasprintf(&result, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : result);
}

void *alloc_one_more(void *items, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        items = alloc_resize(items, count ? 2 * count : 1, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void internal_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("cuemu: internal error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nThis is a bug in cuemu, not in your program.\n", stderr);
    va_end(arguments);
    abort();
}
