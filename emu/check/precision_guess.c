#include "check/precision_guess.h"

#include "core/schedule.h"

void precision_guess_make(struct launch *launch)
{
    const struct launch_plan *const plan = &launch->plan;
    const bool guesses =
        plan->likely_precision != plan->precision && check_launch(launch)->may_guess &&
        !map_get(&check_device(launch->device)->precise_kernels, (uintptr_t)plan->config.kernel);
    check_launch(launch)->run.precision = guesses ? plan->likely_precision : plan->precision;
}

void precision_guess_refute(struct launch *launch)
{
    struct check_launch *const check = check_launch(launch);
    const struct kernel *const kernel = launch->plan.config.kernel;
    if (check->run.precision == launch->plan.precision)
        return;
    pthread_mutex_lock(&check->lock);
    map_put(&check_device(launch->device)->precise_kernels, (uintptr_t)kernel, (void *)kernel);
    check->run.guessed_wrong = true;
    pthread_mutex_unlock(&check->lock);
    schedule_abandon(LAUNCH_OK);
}
