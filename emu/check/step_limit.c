#include "check/step_limit.h"

#include "base/alloc.h"
#include "check/spin.h"
#include "core/findings.h"
#include "core/schedule.h"

#include <inttypes.h>

/* A GPU would have ended the launch at its fault, so the looping is no second mistake. */
void step_limit_end_if_faulted(struct launch *launch)
{
    if (launch->run.status != LAUNCH_ILLEGAL_ADDRESS || !launch->tally_count || launch->parallel)
        return;
    device_unchecked(launch->device, launch->tallies[0]->finding->kind,
                     "a launch that kept looping after a bad address was ended, so its later "
                     "findings are missed");
    schedule_abandon(LAUNCH_TIMEOUT);
}

__attribute__((noreturn)) static void report_loop(struct thread *thread,
                                                  const struct cuemu_site *site, bool is_endless)
{
    const uint64_t budget = plan_of(thread)->step_budget;
    const struct tally_key key = {
        .kind = FINDING_STEP_LIMIT, .severity = SEVERITY_ERROR, .site = site};
    if (!findings_is_new(thread, &key))
        schedule_abandon(LAUNCH_TIMEOUT);
    struct finding *finding = NULL;
    if (is_endless) {
        finding = findings_create(thread, &key,
                                  "this loop never ends: the threads' variables and "
                                  "memory keep coming back to the same values");
        finding->hardware = alloc_string("a GPU hangs.");
        finding->hint = alloc_string("check that the loop's condition can become false.");
    } else {
        finding = findings_create(thread, &key,
                                  "the thread is still looping after %" PRIu64 " steps", budget);
        finding->hardware = alloc_string("if the loop never ends, a GPU hangs.");
        finding->hint = alloc_format(
            "check that the loop's condition can become false. If it is only long, raise the "
            "limit: --max-steps %" PRIu64 ". A step is about one operation.",
            budget < UINT64_MAX / 16 ? 16 * budget : UINT64_MAX);
    }
    finding->label = alloc_string("looping here");
    finding_note(finding, "the launch was ended here.");
    findings_submit(thread, &key, finding);
    schedule_abandon(LAUNCH_TIMEOUT);
}

void step_limit_reached(struct thread *thread, const struct cuemu_site *site)
{
    step_limit_end_if_faulted(launch_of(thread));
    if (spin_is_stuck(thread))
        spin_deadlock(thread, false);
    report_loop(thread, site, false);
}

void step_limit_report_endless(struct thread *thread, const struct cuemu_site *site)
{
    step_limit_end_if_faulted(launch_of(thread));
    report_loop(thread, site, true);
}
