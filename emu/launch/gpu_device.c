#include "launch/gpu_device.h"

#include "base/alloc.h"
#include "check/race.h"
#include "launch/grid.h"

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
    struct device *const device = alloc_zeroed(1, sizeof *device);
    device->options = *options;
    if (!device->options.capability)
        device->options.capability = capability_find(DEFAULT_CAPABILITY);
    device->memory = memory_create();
    device->heap_limit_bytes = DEFAULT_HEAP_BYTES;
    device->state = alloc_zeroed(1, sizeof *device->state);
    *APPEND(device->state->workers, device->state->worker_count) = grid_create_worker();
    return device;
}

void device_destroy(struct device *device)
{
    if (!device)
        return;
    struct device_state *const state = device->state;
    for (size_t i = 0; i < state->worker_count; i++)
        grid_destroy_worker(state->workers[i]);
    free(state->workers);
    map_free(&state->serial_kernels, NULL);
    map_free(&state->misleading_reads, NULL);
    map_free(&device->notices, NULL);
    map_free(&state->exported_constants, NULL);
    seed_order_free(&state->last_order);
    free(state);
    finding_list_clear(&device->findings);
    memory_destroy(device->memory);
    free(device);
}

const struct finding_list *device_unfinished_findings(const struct device *device)
{
    const struct launch *const launch = device->state->running;
    return launch ? &launch->findings : NULL;
}

bool device_knows_writers(const struct device *device)
{
    return device->state->knows_writers;
}

bool device_last_writer(const struct device *device, uint64_t address, struct writer *writer)
{
    const struct device_state *const state = device->state;
    const struct region *const region = memory_find(device->memory, address);
    if (!state->knows_writers || !region || !region_contains(region, address, 1))
        return false;
    for (unsigned i = 0; i < state->last_worker_count; i++) {
        const struct view *const view = map_get(&state->workers[i]->shadow.views, region->serial);
        const stamp_t stamp = view ? shadow_last_write(view, address - region->base) : 0;
        if (stamp) {
            *writer =
                race_decode(&state->last_stamps, &state->last_order, state->last_block, stamp);
            return true;
        }
    }
    return false;
}
