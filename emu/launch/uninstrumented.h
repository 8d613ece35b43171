/* uninstrumented.h - running a library that was built without the plugin: a module that is_plain.
 *
 * Such code uses the host's own addresses, calls no checks and counts no steps. Guard pages stand
 * in for the checks and a timer for the steps, and blocks take turns in the one copy of its static
 * shared variables. The layers below know only that its plan has_real_addresses.
 */
#ifndef CUEMU_LAUNCH_UNINSTRUMENTED_H
#define CUEMU_LAUNCH_UNINSTRUMENTED_H

#include "check/state.h"

/* The plan's `invoke`. */
void uninstrumented_invoke(void *const *args);

/* In place of shared_create, shared_destroy and shared_clear. */
bool uninstrumented_create_shared(struct block *block);
void uninstrumented_destroy_shared(struct block *block);
void uninstrumented_clear_shared(struct block *block);

/* Gives the static shared variables to a block that is about to become its worker's current one. */
void uninstrumented_swap_shared(const struct block *block);

/* The rest may be called for any launch, and do nothing for checked code. */

/* Where the block keeps these bytes of shared memory; NULL for other addresses. */
unsigned char *uninstrumented_find_shared(const struct block *block, uint64_t address,
                                          uint64_t size);

/* True, after a report, if the access hit a guard of dynamic shared memory. */
bool uninstrumented_report_shared_overrun(struct thread *thread, const struct access *access);

/* NULL unless the address is in the module's code. */
const struct cuemu_site *uninstrumented_site_at(const struct launch *launch, uintptr_t pc);

/* Its writes go unseen, so all that it could write is kept for undoing. False if memory is short.
 */
bool uninstrumented_save_memory(struct launch *launch);

/* Around each stretch that the launch runs on this host thread. */
void uninstrumented_start_timer(const struct launch *launch);
void uninstrumented_stop_timer(const struct launch *launch);

#endif
