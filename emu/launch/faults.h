/* faults.h - the signals with which the processor stops device code.
 *
 * Checked code faults only by overflowing its stack. Code built without the plugin also faults on
 * guard pages and wild pointers. Each fault becomes a finding and ends its thread. What a program's
 * runtime may call is declared in host.h.
 */
#ifndef CUEMU_LAUNCH_FAULTS_H
#define CUEMU_LAUNCH_FAULTS_H

/* Gives this host thread a stack for signal handlers. */
void faults_prepare_thread(void);

#endif
