/* running.h - for code outside the engine that a kernel calls, such as a texture fetch.
 *
 * These act as the running device thread, and are valid only on one.
 */
#ifndef CUEMU_DEVICE_RUNNING_H
#define CUEMU_DEVICE_RUNNING_H

#include "core/config.h"

/* Checked accesses of device memory by the running thread. A bad read gives zeros. */
void running_read(const struct cuemu_site *site, uint64_t address, void *to, size_t size);
void running_write(const struct cuemu_site *site, uint64_t address, const void *from, size_t size);

/* Reports a finding in the running thread, and makes `status` the launch's if it has none yet. */
void running_report(const struct cuemu_site *site, enum finding_kind kind, enum severity severity,
                    enum launch_status status, const char *message, const char *hint);

#endif
