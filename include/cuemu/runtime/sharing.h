/* sharing.h - what the plugin makes host code tell the runtime about the memory that it uses.
 *
 * Each call stands before the access, behind a test of one of the two variables. The plugin also
 * keeps the optimiser from loading a __managed__ variable where the source does not. Outside .cu
 * files the references are weak, so an object that does not use CUDA links without the runtime.
 */
#ifndef CUEMU_RUNTIME_SHARING_H
#define CUEMU_RUNTIME_SHARING_H

#include <stddef.h>

enum cuemu_host_access {
    CUEMU_HOST_LOADS,
    CUEMU_HOST_STORES,
    CUEMU_HOST_LOADS_STRING, /* the size is the most that it reads */
    CUEMU_HOST_LOADS_PARTS,  /* so many iovecs, or those of a msghdr if the size is SIZE_MAX */
    CUEMU_HOST_STORES_PARTS,
    CUEMU_HOST_PEEKS,   /* a volatile or atomic load whose value can decide no branch */
    CUEMU_HOST_POLLS,   /* any other, or an atomic update */
    CUEMU_HOST_SIGNALS, /* a volatile or atomic store */
};

#pragma GCC visibility push(default)

/* The program has managed, pinned or registered memory. This guards the last two kinds. */
extern volatile unsigned char cuemu_rt_host_shares_memory;

/* Work that the host has not waited for has used such memory. This guards all else. */
extern volatile unsigned char cuemu_rt_host_may_race;

void cuemu_rt_host_accesses(const void *address, size_t size, int kind);

/* The address is an argument of a function in another file, which may or may not make the calls. */
void cuemu_rt_host_passes(const void *address, const void *callee);

#pragma GCC visibility pop

#endif
