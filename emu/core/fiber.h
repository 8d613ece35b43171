/* fiber.h - stacks, and switching between them. The only file that knows how.
 *
 * x86-64 swaps six registers; anything else, or a build with CUEMU_UCONTEXT, uses ucontext.
 */
#ifndef CUEMU_CORE_FIBER_H
#define CUEMU_CORE_FIBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if !defined(__x86_64__) && !defined(CUEMU_UCONTEXT)
#define CUEMU_UCONTEXT
#endif

#ifdef CUEMU_UCONTEXT
#include <ucontext.h>
#endif

enum {
    /* A GPU's 512 KiB of local memory with room to spare, and then a reserve for the emulator. */
    FIBER_STACK_BYTES = 832 * 1024,
    FIBER_RESERVE_BYTES = 192 * 1024,
    FIBER_GUARD_BYTES = 64 * 1024,
};

/* A zeroed fiber stands for the host thread's own stack. */
struct fiber {
#ifdef CUEMU_UCONTEXT
    ucontext_t context;
#else
    void *stack_pointer;
#endif
    uintptr_t low, top;
    void (*entry)(void);
    struct fiber *next; /* for its owner's use */
    bool is_guarded;    /* before Linux 6.13 there are only so many guards */
};

/* NULL if the system has no room for another stack. */
struct fiber *fiber_create(void);
void fiber_destroy(struct fiber *fiber);

/* Forgets what the fiber was doing: the next switch to it calls entry, which must not return. */
void fiber_prepare(struct fiber *fiber, void (*entry)(void));

#if defined(CUEMU_UCONTEXT) || defined(__SANITIZE_ADDRESS__)
void fiber_switch(struct fiber *from, struct fiber *to);

static inline void fiber_prefetch(const struct fiber *fiber)
{
    (void)fiber;
}
#else
#define FIBER_SWITCHES_INLINE
void fiber_swap_registers(void **save, void *load, struct fiber *to);

static inline void fiber_switch(struct fiber *from, struct fiber *to)
{
    fiber_swap_registers(&from->stack_pointer, to->stack_pointer, to);
}

/* A block's stacks outgrow the first-level cache, so the frames that resume next are fetched. */
static inline void fiber_prefetch(const struct fiber *fiber)
{
    for (size_t line = 0; line < 3; line++)
        __builtin_prefetch((char *)fiber->stack_pointer + 64 * line);
}
#endif

/* As fiber_switch, for a fiber that will not be resumed. */
__attribute__((noreturn)) void fiber_leave(struct fiber *from, struct fiber *to);

#endif
