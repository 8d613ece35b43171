/* faults.h - device code that the processor itself stops, or that cannot call in to be stopped.
 *
 * Checked code faults only by overflowing its stack. Code built without the plugin faults on guard
 * pages and wild pointers, and counts no steps, so a timer takes their place. Each fault becomes a
 * finding and ends its thread.
 */
#ifndef CUEMU_LAUNCH_FAULTS_H
#define CUEMU_LAUNCH_FAULTS_H

#include "core/state.h"

/* Before each launch, since test frameworks install handlers of their own. */
void faults_install(void);

/* What is done with the signal when it does not come from device code, which may be changed; NULL
 * if it is no signal that faults_install takes. */
struct sigaction *faults_host_action(int signal);

/* Gives this host thread a stack for signal handlers. */
void faults_prepare_thread(void);

/* Start and stop the timer, if the launch needs one. */
void faults_watch(const struct launch *launch);
void faults_unwatch(const struct launch *launch);

__attribute__((noreturn)) void faults_stack_overflow(struct thread *thread,
                                                     const struct cuemu_site *site);

/* Device code was called like a host function. There is no launch to report to, so this aborts. */
__attribute__((noreturn)) void faults_device_code_on_host(const struct cuemu_site *site);

#endif
