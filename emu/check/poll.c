#include "check/poll.h"

enum { REACH = CUEMU_SITE_ENDS_LOOP | CUEMU_SITE_RETURNED | CUEMU_SITE_STORED };

bool poll_ends_loop(const struct cuemu_site *load, const struct cuemu_frame *calls)
{
    uint32_t reach = load->flags & REACH;
    for (; reach && !(reach & CUEMU_SITE_ENDS_LOOP) && calls; calls = calls->parent) {
        const uint32_t flags = calls->call->flags;
        const uint32_t of_result = reach & CUEMU_SITE_RETURNED ? flags : 0;
        const uint32_t of_stores = reach & CUEMU_SITE_STORED ? flags >> CUEMU_SITE_EFFECT_SHIFT : 0;
        reach = (of_result | of_stores) & REACH;
    }
    return reach & CUEMU_SITE_ENDS_LOOP;
}

bool poll_serves_atomic(const struct cuemu_site *load, const struct cuemu_frame *calls)
{
    if (!(load->flags & (CUEMU_SITE_PRECHECK | CUEMU_SITE_CAS_SEED)))
        return false;
    uint32_t flags = load->flags;
    for (; calls; calls = calls->parent)
        flags |= calls->call->flags;
    return flags & CUEMU_SITE_GUARDS_ATOMIC;
}
