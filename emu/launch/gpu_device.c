#include "launch/gpu_device.h"

#include "base/alloc.h"
#include "check/race.h"
#include "launch/grid.h"
#include "launch/state.h"

#include <sched.h>
#include <stdlib.h>

enum { DEFAULT_HEAP_BYTES = 8 << 20 };

struct device_options device_default_options(void)
{
    return (struct device_options){.capability = capability_find(DEFAULT_CAPABILITY),
                                   .checks = CHECKS_DEFAULT};
}

static unsigned processor_count(void)
{
    static unsigned count;
    cpu_set_t set;
    if (!__atomic_load_n(&count, __ATOMIC_RELAXED))
        __atomic_store_n(&count, sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1,
                         __ATOMIC_RELAXED);
    return __atomic_load_n(&count, __ATOMIC_RELAXED);
}

unsigned device_jobs(const struct device_options *options)
{
    enum { MOST_WORKERS = 256 };
    const unsigned jobs = options->jobs ? options->jobs : processor_count();
    return jobs < MOST_WORKERS ? jobs : MOST_WORKERS;
}

struct device *device_create(const struct device_options *options)
{
    struct device *const device = alloc_zeroed(1, sizeof(struct whole_device));
    device->options = *options;
    if (!device->options.capability)
        device->options.capability = capability_find(DEFAULT_CAPABILITY);
    device->memory = memory_create();
    device->heap_limit_bytes = DEFAULT_HEAP_BYTES;
    struct whole_device *const whole = whole_device(device);
    *APPEND(whole->workers, whole->worker_count) = grid_create_worker();
    return device;
}

void device_destroy(struct device *device)
{
    if (!device)
        return;
    struct whole_device *const whole = whole_device(device);
    for (size_t i = 0; i < whole->worker_count; i++)
        grid_destroy_worker(whole->workers[i]);
    free(whole->workers);
    map_free(&whole->serial_kernels, NULL);
    map_free(&whole->check.misleading_reads, NULL);
    map_free(&whole->check.precise_kernels, NULL);
    map_free(&device->notices, NULL);
    map_free(&whole->exported_constants, NULL);
    seed_order_free(&whole->last_key.order);
    finding_list_clear(&device->findings);
    memory_destroy(device->memory);
    free(device);
}

const struct finding_list *device_unfinished_findings(const struct device *device)
{
    const struct launch *const launch = whole_device(device)->running;
    return launch ? &launch->findings : NULL;
}

bool device_knows_writers(const struct device *device)
{
    return whole_device(device)->knows_writers;
}

bool device_last_writer(const struct device *device, uint64_t address, struct writer *writer)
{
    const struct whole_device *const whole = whole_device(device);
    const struct region *const region = memory_find(device->memory, address);
    if (!whole->knows_writers || !region || !region_contains(region, address, 1))
        return false;
    for (unsigned i = 0; i < whole->last_worker_count; i++) {
        const struct view *const view =
            map_get(&check_worker(whole->workers[i])->shadow.views, region->serial);
        const stamp_t stamp = view ? shadow_last_write(view, address - region->base) : 0;
        if (stamp) {
            *writer = race_decode(&whole->last_key, stamp);
            return true;
        }
    }
    return false;
}
