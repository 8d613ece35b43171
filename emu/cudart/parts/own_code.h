/* own_code.h - telling a call that cuemu's library makes from one that the program makes. */
#ifndef CUEMU_CUDART_PARTS_OWN_CODE_H
#define CUEMU_CUDART_PARTS_OWN_CODE_H

#include <stdbool.h>
#include <stdint.h>

/* The linker's marks around this library's code. NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], __etext[];

static inline bool own_code_holds(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)__etext;
}

#endif
