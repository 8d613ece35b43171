#include "runtime/state/safe_read.h"

#include <setjmp.h>

static __thread sigjmp_buf *guard __attribute__((tls_model("initial-exec")));

bool safe_read_guard(void (*work)(void *context), void *context)
{
    sigjmp_buf back;
    if (sigsetjmp(back, 0)) {
        guard = NULL;
        return false;
    }
    guard = &back;
    work(context);
    guard = NULL;
    return true;
}

struct peek {
    unsigned char *to;
    const volatile unsigned char *from;
    size_t size;
};

/* The bytes may well lie outside any object. */
__attribute__((no_sanitize("address"))) static void peek(void *context)
{
    const struct peek *const request = context;
    for (size_t i = 0; i < request->size; i++)
        request->to[i] = request->from[i];
}

bool safe_read(void *to, const void *from, size_t size)
{
    return from && safe_read_guard(peek, &(struct peek){to, from, size});
}

void safe_read_recover(void)
{
    if (guard)
        siglongjmp(*guard, 1);
}
