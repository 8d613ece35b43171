/* run.c - launching, once or under many schedules. */
#include "api/state.h"
#include "session/seeds.h"

#include <inttypes.h>
#include <stdlib.h>

static void apply_options(struct cuemu *gpu)
{
    gpu->capability_is_chosen |= gpu->options.capability_given;
    char *const notice = library_choose_capability(
        gpu->launch.library->module, &gpu->options.device.capability, &gpu->capability_is_chosen);
    if (notice)
        device_notice(gpu->device, notice);
    free(notice);
    gpu->device->options = gpu->options.device;
    gpu->device->options.track_writers = true;
}

static bool begin(struct cuemu *gpu, const struct cuemu_launch *launch, bool needs_inputs)
{
    api_clear_findings(gpu);
    text_free(&gpu->output);
    snapshot_free(&gpu->inputs);
    api_release_prepared(&gpu->launch);
    if (!api_prepare(gpu, launch, &gpu->launch))
        return false;
    apply_options(gpu);
    if (!needs_inputs && !gpu->keeps_inputs)
        return true;
    return snapshot_take(&gpu->inputs, gpu->device->memory, gpu->launch.library->module,
                         needs_inputs ? &gpu->error : NULL) ||
           !needs_inputs;
}

static enum cuemu_verdict run_once(struct cuemu *gpu, uint64_t seed)
{
    api_clear_findings(gpu);
    text_free(&gpu->output);
    gpu->launch.seed = gpu->device->options.seed = seed;
    struct launch_result result;
    launch_run(gpu->device, &gpu->launch.config, &result);
    const enum cuemu_verdict verdict = api_collect_findings(gpu);
    if (result.status == LAUNCH_FAILED)
        gpu->error = result.error;
    else if (result.status == LAUNCH_TOO_LARGE_TO_COOPERATE && verdict != CUEMU_ERRORS)
        error_set(&gpu->error, "the grid has too many blocks for a cooperative launch");
    else
        return verdict;
    return CUEMU_FAILED;
}

enum cuemu_verdict cuemu_run(struct cuemu *gpu, const struct cuemu_launch *launch)
{
    return begin(gpu, launch, false) ? run_once(gpu, gpu->options.device.seed) : CUEMU_FAILED;
}

/* What a kernel has allocated or freed cannot be put back as it was. */
static bool check_no_heap(struct cuemu *gpu)
{
    for (const struct region *at = memory_first(gpu->device->memory); at; at = at->next)
        if (at->kind == REGION_HEAP)
            return FAIL(&gpu->error, "schedules cannot be compared while memory from malloc in "
                                     "device code is live; free it in the same kernel");
    return true;
}

static bool is_as_first(struct cuemu *gpu, const struct snapshot *first)
{
    uint64_t offset = 0;
    const struct region *const region = snapshot_compare(first, gpu->device->memory, &offset);
    if (!region)
        return true;
    struct text text = {0};
    api_add_element(&text, region, offset / (region->element_size ? region->element_size : 1));
    text_addf(&text, " depends on the schedule: seeds %" PRIu64 " and %" PRIu64 " differ",
              gpu->options.device.seed, gpu->launch.seed);
    api_add_writer(&text, gpu, region->base + offset);
    error_set(&gpu->error, "%s", text.data);
    text_free(&text);
    return false;
}

static enum cuemu_verdict run_others(struct cuemu *gpu, unsigned count, enum cuemu_verdict worst)
{
    struct snapshot first = {0};
    if (!check_no_heap(gpu) ||
        !snapshot_take(&first, gpu->device->memory, gpu->launch.library->module, &gpu->error))
        return CUEMU_FAILED;
    const uint64_t seed = gpu->options.device.seed;
    struct seeds seeds = {.first = seed, .count = count, .reference = seed};
    while (worst < CUEMU_ERRORS && seeds_next(&seeds)) {
        snapshot_restore(&gpu->inputs, gpu->device->memory);
        enum cuemu_verdict verdict = run_once(gpu, seeds.current);
        if (verdict < CUEMU_ERRORS && !is_as_first(gpu, &first))
            verdict = CUEMU_DIFFERS;
        worst = verdict > worst ? verdict : worst;
    }
    snapshot_free(&first);
    return worst;
}

enum cuemu_verdict cuemu_run_schedules(struct cuemu *gpu, const struct cuemu_launch *launch,
                                       unsigned count)
{
    if (count == 0) {
        error_set(&gpu->error, "the count of schedules must be 1 or more");
        return CUEMU_FAILED;
    }
    if (!check_no_heap(gpu) || !begin(gpu, launch, true))
        return CUEMU_FAILED;
    const enum cuemu_verdict verdict = run_once(gpu, gpu->options.device.seed);
    return verdict < CUEMU_ERRORS ? run_others(gpu, count, verdict) : verdict;
}

const char *cuemu_output(const struct cuemu *gpu)
{
    return text_string(&gpu->output);
}
