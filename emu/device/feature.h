/* feature.h - device code that uses something its capability lacks. */
#ifndef CUEMU_DEVICE_FEATURE_H
#define CUEMU_DEVICE_FEATURE_H

#include "core/state.h"

void feature_report(struct thread *thread, const struct cuemu_site *site,
                    const struct feature *feature);

/* The operation goes ahead either way. */
static inline void feature_require(struct thread *thread, const struct cuemu_site *site,
                                   enum feature_id id)
{
    if (here.worker->launch->plan.lacked_features >> id & 1)
        feature_report(thread, site, capability_lacks(plan_of(thread)->capability, id));
}

#endif
