#include "device/feature.h"

#include "base/alloc.h"
#include "core/findings.h"
#include "core/schedule.h"

void feature_report(struct thread *thread, const struct cuemu_site *site,
                    const struct feature *feature)
{
    const struct capability *const capability = plan_of(thread)->capability;
    const struct tally_key key = {
        .kind = FINDING_LAUNCH_CONFIG, .severity = SEVERITY_ERROR, .site = site};
    findings_set_status(thread, LAUNCH_ILLEGAL_INSTRUCTION);
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        findings_create(thread, &key, "capability %s lacks %s", capability->name, feature->name);
    finding->hardware = alloc_string("nvcc would not build this kernel for such a GPU.");
    finding->hint =
        capability->number < feature->first
            ? alloc_format("it needs capability %u.%u or later: choose one with --cc.",
                           feature->first / 10, feature->first % 10)
            : alloc_format("it was removed in %u.%u. Use the form with _sync and a mask.",
                           feature->gone / 10, feature->gone % 10);
    findings_submit(thread, &key, finding);
}

void cuemu_rt_require(const struct cuemu_site *site, unsigned capability, const char *what)
{
    struct thread *const thread = here.thread;
    if (thread && here.worker->launch->plan.capability->number < capability)
        feature_report(schedule_caller(site), site,
                       &(struct feature){.name = what, .first = capability});
}
