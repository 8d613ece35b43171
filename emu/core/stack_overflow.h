/* stack_overflow.h - a thread that has run out of stack. */
#ifndef CUEMU_CORE_STACK_OVERFLOW_H
#define CUEMU_CORE_STACK_OVERFLOW_H

#include "core/state.h"

/* The thread must be the running one. The site may be NULL. */
void stack_overflow_report(struct thread *thread, const struct cuemu_site *site);

/* The same, and then the thread exits. */
__attribute__((noreturn)) void stack_overflow_end_thread(struct thread *thread,
                                                         const struct cuemu_site *site);

#endif
