/* process.h - writing the report when a program exits or replaces itself. signals.c has the other
 * ways in which it can end.
 */
#ifndef CUEMU_CUDART_PROCESS_H
#define CUEMU_CUDART_PROCESS_H

#include <cuemu/abi.h>
#include <stdint.h>

/* A value that no register holds by chance. */
#define PROCESS_ABI_MARK (UINT64_C(0xc0e3ab1) << 32 | CUEMU_ABI_VERSION)

/* `cuemu cc` links a constructor that calls this into every program (parts/start.c), with the mark
 * of the cuemu that built it. */
CUEMU_EXPORT void cuemu_rt_program_start(uint64_t abi_mark);

/* The program is about to call _exit with this status. Returns the one to use instead. */
int process_leave(int status);

/* The program replaces itself by calling `exec`, which returns only if it fails. So does this. */
int process_exec(int (*exec)(const void *request), const void *request);

#endif
