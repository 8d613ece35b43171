/* wakers.h - whether anything outside the device could still release a kernel that waits.
 *
 * The answer is no only if Linux shows it: every other thread of the program sleeps until one of
 * them wakes it, and no signal handler or other process can take a hand.
 */
#ifndef CUEMU_RUNTIME_WORK_WAKERS_H
#define CUEMU_RUNTIME_WORK_WAKERS_H

#include <stdbool.h>
#include <sys/types.h>

/* `waits_for_device` knows the threads that cannot go on before a waiting kernel does. */
bool wakers_exist(bool (*waits_for_device)(pid_t thread));

#endif
