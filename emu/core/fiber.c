#include "core/fiber.h"

#include "base/alloc.h"

#include <cuemu/abi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum {
    /* An odd number of pages apart, so that a block's stacks spread over all the sets of the TLB.
     */
    MAPPING_BYTES = FIBER_GUARD_BYTES + FIBER_STACK_BYTES + 4096,
    /* Stack tops at one offset in their pages would all compete for the same cache sets. */
    STAGGER_BYTES = 256,
    STAGGER_COUNT = 16,
    USUAL_MAPPINGS = 65530,
    ADVICE_GUARD =
        102, /* MADV_GUARD_INSTALL: from Linux 6.13 a guard needs no mapping of its own */
};

static size_t guard_count;

/* Each guard of its own costs two mappings, and a quarter are left for the rest of the process. */
static size_t most_guard_mappings(void)
{
    static size_t most;
    if (!__atomic_load_n(&most, __ATOMIC_RELAXED)) {
        char text[32];
        FILE *const file = fopen("/proc/sys/vm/max_map_count", "re");
        const size_t mappings =
            file && fgets(text, sizeof text, file) ? strtoul(text, NULL, 10) : USUAL_MAPPINGS;
        if (file)
            fclose(file);
        __atomic_store_n(&most, mappings / 8 * 3, __ATOMIC_RELAXED);
    }
    return __atomic_load_n(&most, __ATOMIC_RELAXED);
}

static bool install_guard(char *mapping)
{
    if (madvise(mapping, FIBER_GUARD_BYTES, ADVICE_GUARD) == 0)
        return true;
    return __atomic_load_n(&guard_count, __ATOMIC_RELAXED) < most_guard_mappings() &&
           mprotect(mapping, FIBER_GUARD_BYTES, PROT_NONE) == 0;
}

struct fiber *fiber_create(void)
{
    static unsigned created;
    char *const mapping = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    const unsigned stagger = __atomic_fetch_add(&created, 1, __ATOMIC_RELAXED) % STAGGER_COUNT;
    struct fiber *const fiber = alloc_zeroed(1, sizeof *fiber);
    fiber->low = (uintptr_t)mapping + FIBER_GUARD_BYTES;
    fiber->top = (uintptr_t)mapping + MAPPING_BYTES - stagger * STAGGER_BYTES;
    fiber->is_guarded = install_guard(mapping);
    __atomic_fetch_add(&guard_count, fiber->is_guarded, __ATOMIC_RELAXED);
    return fiber;
}

#ifdef __SANITIZE_ADDRESS__
static CUEMU_TLS struct fiber *departing;

static void announce_switch(struct fiber *from, struct fiber *to, void **fake_stack)
{
    departing = from;
    __sanitizer_start_switch_fiber(fake_stack, (void *)to->low, to->top - to->low);
}

/* This is also how the bounds of a host thread's own stack are learned. */
static void announce_arrival(void *fake_stack)
{
    const void *low = NULL;
    size_t size = 0;
    __sanitizer_finish_switch_fiber(fake_stack, &low, &size);
    if (!departing->entry) {
        departing->low = (uintptr_t)low;
        departing->top = departing->low + size;
    }
}

/* Frames that never returned leave their poison behind. */
static void announce_reuse(const struct fiber *fiber)
{
    __asan_unpoison_memory_region((void *)fiber->low, fiber->top - fiber->low);
}
#else
static void announce_switch(struct fiber *from, struct fiber *to, void **fake_stack)
{
    (void)from, (void)to, (void)fake_stack;
}

static void announce_arrival(void *fake_stack)
{
    (void)fake_stack;
}

static void announce_reuse(const struct fiber *fiber)
{
    (void)fiber;
}
#endif

void fiber_destroy(struct fiber *fiber)
{
    announce_reuse(fiber);
    __atomic_fetch_sub(&guard_count, fiber->is_guarded, __ATOMIC_RELAXED);
    munmap((void *)(fiber->low - FIBER_GUARD_BYTES), MAPPING_BYTES);
    free(fiber);
}

static void start(const struct fiber *fiber)
{
    announce_arrival(NULL);
    fiber->entry();
    internal_error("a fiber's function returned");
}

#ifdef CUEMU_UCONTEXT
static CUEMU_TLS struct fiber *arriving;

static void start_arriving(void)
{
    start(arriving);
}

static void aim(struct fiber *fiber)
{
    getcontext(&fiber->context);
    fiber->context.uc_stack =
        (stack_t){.ss_sp = (void *)fiber->low, .ss_size = fiber->top - fiber->low};
    fiber->context.uc_link = NULL;
    makecontext(&fiber->context, start_arriving, 0);
}

static void jump(struct fiber *from, struct fiber *to)
{
    arriving = to;
    swapcontext(&from->context, &to->context);
}
#else
/* `to` becomes the first argument of a fiber that is starting. */
void fiber_swap_registers(void **save, void *load, struct fiber *to);
__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl fiber_swap_registers\n"
        ".hidden fiber_swap_registers\n"
        ".type fiber_swap_registers, @function\n"
        "fiber_swap_registers:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov %rsi, %rsp\n"
        "    mov %rdx, %rdi\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".size fiber_swap_registers, . - fiber_swap_registers\n"
        ".popsection");

/* Six zeroed registers, where to go, and a null return address that ends a backtrace. */
static void aim(struct fiber *fiber)
{
    enum { WORDS = 8 };
    uintptr_t *const frame = (uintptr_t *)fiber->top - WORDS;
    for (size_t i = 0; i < WORDS; i++)
        frame[i] = 0;
    frame[WORDS - 2] = (uintptr_t)start;
    fiber->stack_pointer = frame;
}

static void jump(struct fiber *from, struct fiber *to)
{
    fiber_swap_registers(&from->stack_pointer, to->stack_pointer, to);
}
#endif

void fiber_prepare(struct fiber *fiber, void (*entry)(void))
{
    announce_reuse(fiber);
    fiber->entry = entry;
    aim(fiber);
}

#ifndef FIBER_SWITCHES_INLINE
void fiber_switch(struct fiber *from, struct fiber *to)
{
    void *fake_stack = NULL;
    announce_switch(from, to, &fake_stack);
    jump(from, to);
    announce_arrival(fake_stack);
}
#endif

void fiber_leave(struct fiber *from, struct fiber *to)
{
    announce_switch(from, to, NULL);
    jump(from, to);
    internal_error("a finished fiber was resumed");
}
