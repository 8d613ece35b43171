/* cluster_barrier.h - the barrier of a cluster, at which each thread arrives and later waits.
 *
 * A phase is complete once every thread of the cluster has arrived in it or exited.
 */
#ifndef CUEMU_DEVICE_CLUSTER_BARRIER_H
#define CUEMU_DEVICE_CLUSTER_BARRIER_H

#include "core/state.h"

void cluster_barrier_thread_exited(const struct thread *thread);

/* No thread of the cluster can run. Ends the launch if one of this block's waits at the barrier. */
bool cluster_barrier_report_standoff(struct block *block);

void cluster_barrier_finish_block(const struct block *block);

#endif
