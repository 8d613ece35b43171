/* host.h - what a whole program's runtime needs of the engine, beside launching: sharing the
 * handlers of faults, and saying which pointers the host has had from the device. */
#ifndef CUEMU_LAUNCH_HOST_H
#define CUEMU_LAUNCH_HOST_H

#include "launch/gpu_device.h"
#include "memory/memory.h"

#include <ucontext.h>

/* These bytes pass from the device to the host. Pointers among them to the module's read-only data
 * are the device's own from now on. */
void host_constants_note_export(struct device *device, const struct module *module,
                                const void *bytes, size_t size);

/* Installs the handlers. Each launch does so again, since test frameworks install handlers of their
 * own. */
void faults_install(void);

/* What is done with the signal when it does not come from device code, which may be changed; NULL
 * if it is no signal that faults_install takes. */
struct sigaction *faults_host_action(int signal);

/* The emulator handles SIGSEGV, SIGBUS, SIGFPE and SIGILL in device code. A fault anywhere else
 * goes to this function, if one is set. If that returns, the fault goes on to the
 * handler that the program had before. */
void launch_on_host_fault(void (*handler)(int signal, siginfo_t *info, void *context));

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
