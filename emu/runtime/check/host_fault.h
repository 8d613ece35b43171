/* host_fault.h - the finding for host code that has crashed on an address of the device's. */
#ifndef CUEMU_RUNTIME_CHECK_HOST_FAULT_H
#define CUEMU_RUNTIME_CHECK_HOST_FAULT_H

#include <stdint.h>
#include <ucontext.h>

void host_fault_report(uint64_t address, const ucontext_t *context);

#endif
