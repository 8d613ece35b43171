/* The registers of PTX that live in the emulator. */
#include "base/alloc.h"
#include "base/round.h"
#include "core/schedule.h"
#include "device/state.h"

#include <cuemu/ptx/calls.h>
#include <string.h>

/* A row for each register: its key, and then each thread's value. */
struct kept_registers {
    size_t count;
    uint64_t rows[];
};

static uint64_t *find_kept(uint32_t key)
{
    const struct thread *const thread = schedule_caller(NULL);
    struct kept_registers **const kept = &device_block(thread->block)->run.kept;
    const size_t length = 1 + (size_t)plan_of(thread)->block_threads;
    const size_t count = *kept ? (*kept)->count : 0;
    for (size_t i = 0; i < count; i++)
        if ((*kept)->rows[i * length] == key)
            return &(*kept)->rows[i * length + 1 + thread->number];
    *kept = alloc_resize(*kept, 1 + (count + 1) * length, sizeof(uint64_t));
    (*kept)->count = count + 1;
    uint64_t *const row = memset(&(*kept)->rows[count * length], 0, length * sizeof *row);
    row[0] = key;
    return &row[1 + thread->number];
}

uint64_t cuemu_rt_kept(uint32_t key)
{
    return *find_kept(key);
}

void cuemu_rt_keep(uint32_t key, uint64_t value)
{
    *find_kept(key) = value;
}

uint64_t cuemu_rt_launch_number(void)
{
    return plan_of(schedule_caller(NULL))->number;
}

unsigned cuemu_rt_multiprocessor_warps(void)
{
    return plan_of(schedule_caller(NULL))->capability->multiprocessor_threads / WARP_SIZE;
}

unsigned cuemu_rt_shared_size(int is_rounded)
{
    const struct launch_plan *const plan = plan_of(schedule_caller(NULL));
    return (unsigned)round_up(plan->config.kernel->static_shared_bytes + plan->config.shared_bytes,
                              is_rounded ? plan->capability->shared_granule : 1);
}
