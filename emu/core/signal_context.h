/* signal_context.h - what the processor was doing when a signal came. */
#ifndef CUEMU_CORE_SIGNAL_CONTEXT_H
#define CUEMU_CORE_SIGNAL_CONTEXT_H

#include "report/finding.h"

#include <ucontext.h>

/* 0 on a processor that this does not know. */
static inline uintptr_t program_counter(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

/* ACCESS_NONE if the processor does not say. */
static inline enum access_kind faulting_access(const ucontext_t *context)
{
#if defined(__x86_64__)
    enum { PAGE_FAULT = 14, WAS_WRITE = 2 };
    if (context->uc_mcontext.gregs[REG_TRAPNO] == PAGE_FAULT)
        return context->uc_mcontext.gregs[REG_ERR] & WAS_WRITE ? ACCESS_WRITE : ACCESS_READ;
#endif
    (void)context;
    return ACCESS_NONE;
}

#endif
