#include "base/float_mode.h"

#ifdef __x86_64__
#include <xmmintrin.h>

/* fesetenv takes longer than many an API call, so only registers that differ are written. */

enum { SSE_DEFAULT = 0x1f80, X87_DEFAULT = 0x37f, EXCEPTION_FLAGS = 0x3f };

static struct float_mode current_mode(void)
{
    uint16_t control = 0, status = 0;
    __asm__ volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=m"(status));
    return (struct float_mode){
        .sse = _mm_getcsr(), .x87_control = control, .x87_flags = status & EXCEPTION_FLAGS};
}

static void set_x87(const struct float_mode *mode)
{
    fenv_t environment;
    fegetenv(&environment);
    environment.__control_word = mode->x87_control;
    environment.__status_word = (environment.__status_word & ~EXCEPTION_FLAGS) | mode->x87_flags;
    fesetenv(&environment);
}

static void change(const struct float_mode *from, const struct float_mode *to)
{
    if (from->x87_control != to->x87_control || from->x87_flags != to->x87_flags)
        set_x87(to);
    if (from->sse != to->sse)
        _mm_setcsr(to->sse);
}

struct float_mode float_mode_reset(void)
{
    const struct float_mode before = current_mode();
    /* Flags that are raised already do no harm while every trap is masked. */
    const struct float_mode defaults = {.sse = SSE_DEFAULT | (before.sse & EXCEPTION_FLAGS),
                                        .x87_control = X87_DEFAULT,
                                        .x87_flags = before.x87_flags};
    change(&before, &defaults);
    return before;
}

void float_mode_restore(const struct float_mode *mode)
{
    const struct float_mode now = current_mode();
    change(&now, mode);
}
#else
struct float_mode float_mode_reset(void)
{
    struct float_mode before;
    fegetenv(&before.environment);
    fesetenv(FE_DFL_ENV);
    return before;
}

void float_mode_restore(const struct float_mode *mode)
{
    fesetenv(&mode->environment);
}
#endif
