#include "check/input_guess.h"

#include "base/bits.h"
#include "check/precision_guess.h"
#include "core/schedule.h"

enum {
    /* Looking further ahead would cost a small launch on a large object more than it saves. */
    WIDENING_PER_THREAD = 16,
    LEAST_WIDENING = 1 << 10,
    MOST_WIDENING = 32 << 10,
    CHEAP_STEPS = 1 << 20,
    MOST_CHEAP_RERUNS = 8,
};

static const struct cuemu_site recorded;

bool input_guess_guess(struct launch *launch, const struct region *region,
                       const struct access *access)
{
    struct check_launch *const check = check_launch(launch);
    if (!check->may_guess || region->kind == REGION_HEAP)
        return false;
    pthread_mutex_lock(&check->lock);
    const struct cuemu_site *first = map_get(&check->run.guesses, region->serial);
    if (!first) {
        const struct map *const misleading = &check_device(launch->device)->misleading_reads;
        const bool is_likely = access->use == USE_READ &&
                               !map_get(misleading, (uintptr_t)launch->plan.config.kernel) &&
                               !map_get(misleading, (uintptr_t)access->site);
        first = is_likely ? access->site : &recorded;
        map_put(&check->run.guesses, region->serial, (void *)first);
    }
    pthread_mutex_unlock(&check->lock);
    return first != &recorded;
}

void input_guess_refute(struct launch *launch, const struct region *region)
{
    struct check_launch *const check = check_launch(launch);
    pthread_mutex_lock(&check->lock);
    void *const site = map_get(&check->run.guesses, region->serial);
    map_put(&check_device(launch->device)->misleading_reads, (uintptr_t)site, site);
    check->run.guessed_wrong = true;
    pthread_mutex_unlock(&check->lock);
    schedule_abandon(LAUNCH_OK);
}

static uint64_t widening_for(const struct launch *launch)
{
    const uint64_t bytes =
        LEAST_WIDENING + WIDENING_PER_THREAD * launch->order.count * launch->plan.block_threads;
    return bytes < MOST_WIDENING ? bytes : MOST_WIDENING;
}

void input_guess_widen(struct cuemu_window *window)
{
    struct view *const view = window->region;
    if (!view->has_gap) {
        const uint64_t left = view->size - view->written_prefix;
        const uint64_t step = widening_for(here.worker->launch);
        const uint64_t more = view->written && left > step ? step : left;
        const uint64_t set =
            view->written ? bits_run(view->written, view->written_prefix, more) : more;
        view->written_prefix += set;
        view->has_gap = set < more;
    }
    window->load_limit = view->written_prefix;
}

void input_guess_stop_guessing(struct launch *launch)
{
    struct check_launch *const check = check_launch(launch);
    if (!check->may_guess)
        return;
    const struct kernel *const kernel = launch->plan.config.kernel;
    map_put(&check_device(launch->device)->misleading_reads, (uintptr_t)kernel, (void *)kernel);
    check->may_guess = false;
    precision_guess_refute(launch);
    for (size_t i = 0; i < check->run.guesses.capacity; i++) {
        const void *const first = check->run.guesses.entries[i].value;
        check->run.guessed_wrong |= first && first != &recorded;
    }
    if (check->run.guessed_wrong)
        schedule_abandon(LAUNCH_OK);
}

void input_guess_revise(struct launch *launch)
{
    struct check_launch *const check = check_launch(launch);
    check->wrong_guesses++;
    check->may_guess &=
        check->wrong_guesses < MOST_CHEAP_RERUNS && launch->workers[0]->steps < CHEAP_STEPS;
}
