/* An index that leaves an array member of a struct, or a row, but not the object that holds it. */
#include "base/alloc.h"
#include "check/access.h"
#include "check/wording.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "memory/address.h"

#include <inttypes.h>
#include <stdlib.h>

/* False if the access misses its whole object as well, which its own check reports. */
static bool find_object(const struct thread *thread, struct access *access, struct region *object)
{
    const struct cuemu_variable *variable = access->site->variable;
    uint64_t offset = access->address;
    if (!variable && address_is_local(access->address)) {
        const struct local local =
            address_decode_local(access->address, here.stack_top, here.thread->number);
        variable = local.variable;
        offset = (uint64_t)local.offset;
    }
    if (variable) {
        *object = memory_describe_variable(variable);
        access->address = object->base + offset;
    } else {
        const struct region *const found = access_region(thread, access->address);
        if (!found || found->is_freed)
            return false;
        *object = *found;
    }
    return region_contains(object, access->address, access->size);
}

static char *member_hint(int64_t index, uint64_t count)
{
    if (index < 0)
        return alloc_string("check the index against 0.");
    if ((uint64_t)index == count)
        return alloc_format("the last element is %" PRIu64 ". Look for <= in place of <.",
                            count - 1);
    return alloc_format("the index must stay below %" PRIu64 ".", count);
}

void cuemu_rt_member_overrun(const struct cuemu_site *site, uint64_t address, int is_atomic,
                             const char *member, int64_t index, uint64_t count)
{
    struct thread *const thread = schedule_caller(site);
    const enum access_kind plain = site->flags & CUEMU_SITE_STORE ? ACCESS_WRITE : ACCESS_READ;
    struct access access = {.site = site,
                            .address = address,
                            .size = site->size,
                            .kind = is_atomic ? ACCESS_ATOMIC : plain};
    struct region object;
    if (!find_object(thread, &access, &object))
        return;
    const struct tally_key key = {.kind = FINDING_OUT_OF_BOUNDS,
                                  .severity = SEVERITY_ERROR,
                                  .site = site,
                                  .region = &object,
                                  .access = access.kind};
    if (!findings_is_new(thread, &key))
        return;
    char *const what = wording_size(&access);
    char *const holder = wording_object(&object);
    struct finding *const finding =
        findings_create(thread, &key, "%s %s of member '%s', inside %s", what,
                        index < 0 ? "before the start" : "past the end", member, holder);
    wording_access(finding, &access, &object);
    finding->label =
        alloc_format("element %" PRId64 " of '%s', which has %" PRIu64, index, member, count);
    finding->hardware = alloc_string("a GPU goes on silently, with the bytes of a neighbouring "
                                     "member, and so does cuemu.");
    finding->hint = member_hint(index, count);
    free(holder);
    free(what);
    findings_submit(thread, &key, finding);
}

void cuemu_rt_row_overrun(const struct cuemu_site *site, int64_t index, uint64_t count)
{
    struct thread *const thread = schedule_caller(site);
    const bool is_store = site->flags & CUEMU_SITE_STORE;
    const struct tally_key key = {.kind = FINDING_OUT_OF_BOUNDS,
                                  .severity = SEVERITY_WARNING,
                                  .site = site,
                                  .access = is_store ? ACCESS_WRITE : ACCESS_READ};
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding = findings_create(
        thread, &key, "%s %s of a row, into another row", is_store ? "write" : "read",
        index < 0 ? "before the start" : "past the end");
    finding->access = key.access;
    finding->size = site->size;
    finding->label = alloc_format("index %" PRId64 " in a row of %" PRIu64, index, count);
    finding->hardware = alloc_string("a GPU goes on silently, with the other row's element, and so "
                                     "does cuemu.");
    finding->hint = member_hint(index, count);
    findings_submit(thread, &key, finding);
}
