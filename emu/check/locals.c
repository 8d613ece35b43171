#include "check/locals.h"

#include "base/alloc.h"
#include "core/findings.h"
#include "core/schedule.h"

void *cuemu_rt_local_span(const void *pointer, size_t size, size_t alignment)
{
    const uint64_t address = (uintptr_t)pointer;
    return address & (alignment - 1) ? NULL : locals_reach(address, size);
}

void cuemu_rt_unset_local(const struct cuemu_site *site, const char *name)
{
    struct thread *const thread = schedule_caller(site);
    const struct tally_key key = {
        .kind = FINDING_UNINITIALIZED, .severity = SEVERITY_WARNING, .site = site};
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        findings_create(thread, &key, "use of local variable '%s', which was never set", name);
    finding->space = CUEMU_SPACE_LOCAL;
    finding->hardware = alloc_string("a GPU goes on silently with any value, and nvcc may drop the "
                                     "code that uses it. cuemu gives 0.");
    finding->hint = alloc_format("give '%s' a value where it is declared.", name);
    findings_submit(thread, &key, finding);
}
