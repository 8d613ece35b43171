#include "core/stack_overflow.h"

#include "base/alloc.h"
#include "core/findings.h"
#include "core/schedule.h"

enum { DEEP_RECURSION = 64 };

void stack_overflow_report(struct thread *thread, const struct cuemu_site *site)
{
    unsigned depth = 0;
    for (const struct cuemu_frame *frame = cuemu_rt_running.frame; frame; frame = frame->parent)
        depth++;
    /* Which line of a recursive function meets the end is chance. The call is what matters. */
    if (cuemu_rt_running.frame && (depth >= DEEP_RECURSION || !site)) {
        site = cuemu_rt_running.frame->call;
        cuemu_rt_running.frame = cuemu_rt_running.frame->parent;
    }
    const struct tally_key key = {
        .kind = FINDING_STACK_OVERFLOW, .severity = SEVERITY_ERROR, .site = site};
    findings_set_status(thread, LAUNCH_ILLEGAL_ADDRESS);
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding = findings_create(
        thread, &key, "the thread ran out of stack, of which a GPU gives it %u KiB at most",
        plan_of(thread)->capability->local_bytes / 1024);
    finding->space = CUEMU_SPACE_LOCAL;
    finding->hardware =
        alloc_string("a GPU faults with an illegal address, or refuses the launch.");
    finding->hint = alloc_string(depth >= DEEP_RECURSION
                                     ? "check that the recursion has a case that ends it."
                                     : "look for endless recursion, and move large local arrays to "
                                       "global memory.");
    findings_submit(thread, &key, finding);
}

void stack_overflow_end_thread(struct thread *thread, const struct cuemu_site *site)
{
    stack_overflow_report(thread, site);
    schedule_exit();
}
