/* gpu_device.h - one emulated GPU: its rules, its memory and what has been found on it.
 *
 * Devices are independent of each other. Use each from one host thread at a time.
 * The engine neither prints nor exits. What a device holds is in core/device.h.
 */
#ifndef CUEMU_LAUNCH_GPU_DEVICE_H
#define CUEMU_LAUNCH_GPU_DEVICE_H

#include "core/device.h"
#include "core/observer.h"

struct device_options device_default_options(void);

/* How many host threads the options allow. */
unsigned device_jobs(const struct device_options *options);

struct device *device_create(const struct device_options *options);
void device_destroy(struct device *device);

/* What the running launch has found so far, or NULL. For a process that must end in its midst. */
const struct finding_list *device_unfinished_findings(const struct device *device);

/* Whether the latest launch left enough for the next function. With track_writers it does. */
bool device_knows_writers(const struct device *device);

/* Who last wrote this byte of global memory in the latest launch. False if no thread did. */
bool device_last_writer(const struct device *device, uint64_t address, struct writer *writer);

#endif
