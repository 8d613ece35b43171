#include "runtime/check/mark.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>

enum access_kind mark_access(const struct mark *mark)
{
    const unsigned use = 1U << mark->use;
    return use & USES_READING ? ACCESS_READ : use & USES_ATOMIC ? ACCESS_ATOMIC : ACCESS_WRITE;
}

struct writer mark_user(const struct mark *mark, size_t offset)
{
    if (mark->work->kernel)
        return footprint_user(mark->work->footprint, &mark->stamps, offset);
    return (struct writer){.place = finished_work_place(mark->work)};
}

char *mark_access_text(const struct mark *mark)
{
    const struct finished_work *const work = mark->work;
    const enum access_kind access = mark_access(mark);
    const char *const verb = work->type == cudaGraphNodeTypeMemAlloc  ? "allocates"
                             : work->type == cudaGraphNodeTypeMemFree ? "frees"
                             : access == ACCESS_READ                  ? "reads"
                             : access == ACCESS_WRITE                 ? "writes"
                                                                      : "atomically updates";
    return work->kernel ? alloc_format("kernel %s %s", work->kernel, verb)
                        : alloc_format("%s %s", work->origin.name, verb);
}

void mark_relate(struct finding *finding, const struct mark *earlier, size_t offset)
{
    const struct finished_work *const work = earlier->work;
    const struct writer user = mark_user(earlier, offset);
    char *const access = mark_access_text(earlier);
    struct related *const related = finding_relate(
        finding, "other-access", user.place, "%s it, and nothing waits for that to end", access);
    free(access);
    if (!work->kernel)
        return;
    related->has_thread = true;
    related->block = user.block;
    related->thread = user.thread;
    finding_relate(finding, "other-launch", work->launch_place,
                   "that kernel is launched here (launch %" PRIu64 ")", work->launch);
}
