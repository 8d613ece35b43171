#include "runtime/check/finished_work.h"

#include "base/alloc.h"

#include <stdlib.h>

struct finished_work *finished_work_new(struct task *task)
{
    const struct operation *const operation = &task->operation;
    struct finished_work *const work = alloc_zeroed(1, sizeof *work);
    *work = (struct finished_work){
        .moment = task->moment,
        .type = operation->type,
        .footprint = task->result.footprint,
        .origin = operation->origin,
        .graph_call = operation->origin.number != task->issuer.number ? task->issuer.number : 0,
    };
    task->result.footprint = NULL;
    work_clock_join(&work->after, &task->after);
    if (operation->type == cudaGraphNodeTypeKernel) {
        work->has_failed = task->result.status != LAUNCH_OK;
        work->has_system_scope = task->result.used_system_scope;
        work->kernel = operation->kernel.config.kernel->info->name;
        work->launch_place = operation->kernel.config.place;
        work->launch = task->launch_number;
    }
    return work;
}

void finished_work_free(struct finished_work *work)
{
    footprint_free(work->footprint);
    work_clock_free(&work->after);
    free(work);
}

bool finished_work_is_transfer(const struct finished_work *work)
{
    return work->type == cudaGraphNodeTypeMemcpy || work->type == cudaGraphNodeTypeMemset;
}

bool finished_work_has_fences(const struct finished_work *work)
{
    return work->footprint && work->footprint->has_fences;
}

void finished_work_learn(const struct finished_work *work)
{
    struct moment moment = work->moment;
    work_clock_learn(&work->after);
    work_clock_learn(&(struct work_clock){&moment, 1});
}

struct place finished_work_place(const struct finished_work *work)
{
    return work->kernel ? work->launch_place : call_origin_place(work->origin);
}
