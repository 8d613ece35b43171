#include "runtime/check/finished_work.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>

struct record *record_of(struct task *task)
{
    const struct operation *const operation = &task->operation;
    struct record *const record = alloc_zeroed(1, sizeof *record);
    *record = (struct record){
        .moment = task->moment,
        .type = operation->type,
        .footprint = task->result.footprint,
        .origin = operation->origin,
        .graph_call = operation->origin.number != task->issuer.number ? task->issuer.number : 0,
    };
    task->result.footprint = NULL;
    horizon_join(&record->after, &task->after);
    if (operation->type == cudaGraphNodeTypeKernel) {
        record->has_failed = task->result.status != LAUNCH_OK;
        record->has_system_scope = task->result.used_system_scope;
        record->kernel = operation->kernel.config.kernel->info->name;
        record->launch_place = operation->kernel.config.place;
        record->launch = task->launch_number;
    }
    return record;
}

void record_free(struct record *record)
{
    footprint_free(record->footprint);
    horizon_free(&record->after);
    free(record);
}

bool record_is_transfer(const struct record *record)
{
    return record->type == cudaGraphNodeTypeMemcpy || record->type == cudaGraphNodeTypeMemset;
}

bool record_has_fences(const struct record *record)
{
    return record->footprint && record->footprint->has_fences;
}

void record_learn(const struct record *record)
{
    struct moment moment = record->moment;
    horizon_learn(&record->after);
    horizon_learn(&(struct horizon){&moment, 1});
}

struct place record_call(const struct record *record)
{
    return record->kernel ? record->launch_place : call_origin_place(record->origin);
}

enum access_kind mark_access(const struct mark *mark)
{
    const unsigned use = 1U << mark->use;
    return use & USES_READING ? ACCESS_READ : use & USES_ATOMIC ? ACCESS_ATOMIC : ACCESS_WRITE;
}

struct writer mark_user(const struct mark *mark, size_t offset)
{
    if (mark->record->kernel)
        return footprint_user(mark->record->footprint, &mark->stamps, offset);
    return (struct writer){.place = record_call(mark->record)};
}

char *mark_describe(const struct mark *mark)
{
    const struct record *const record = mark->record;
    const enum access_kind access = mark_access(mark);
    const char *const verb = record->type == cudaGraphNodeTypeMemAlloc  ? "allocates"
                             : record->type == cudaGraphNodeTypeMemFree ? "frees"
                             : access == ACCESS_READ                    ? "reads"
                             : access == ACCESS_WRITE                   ? "writes"
                                                                        : "atomically updates";
    return record->kernel ? alloc_format("kernel %s %s", record->kernel, verb)
                          : alloc_format("%s %s", record->origin.name, verb);
}

void mark_relate(struct finding *finding, const struct mark *earlier, size_t offset)
{
    const struct record *const record = earlier->record;
    const struct writer user = mark_user(earlier, offset);
    char *const access = mark_describe(earlier);
    struct related *const related = finding_relate(
        finding, "other-access", user.place, "%s it, and nothing waits for that to end", access);
    free(access);
    if (!record->kernel)
        return;
    related->has_thread = true;
    related->block = user.block;
    related->thread = user.thread;
    finding_relate(finding, "other-launch", record->launch_place,
                   "that kernel is launched here (launch %" PRIu64 ")", record->launch);
}
