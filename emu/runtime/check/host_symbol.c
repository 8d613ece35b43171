/* host_symbol.c - host code that uses its own copy of a __device__ or __constant__ variable.
 *
 * That copy only names the variable to the symbol calls. Some programs do keep data in it, and hold
 * it equal to the device's by copies. So a use is checked by its effect: a read that gives another
 * value than the device has is reported at once, and a write that a kernel did not see at the end,
 * when no copy can follow.
 */
#include "base/alloc.h"
#include "base/bits.h"
#include "memory/memory.h"
#include "runtime/state/call.h"
#include "runtime/state/program.h"
#include "runtime/state/symbol_table.h"
#include "runtime/work/observer.h"
#include "symbols/locate.h"

#include <errno.h>
#include <string.h>

struct host_copy {
    const struct cuemu_variable *variable;
    const unsigned char *bytes;
    bool is_mirror; /* the program keeps data in it on purpose */
    bool was_misread;
    /* The writes that the device is not known to have: the first, and the bytes of them all. */
    struct finding *write;
    unsigned char *written;
    uint64_t first, end;
    bool missed_a_launch;
};

static struct host_copy *copies;
static size_t copy_count;

static void add_unit(const struct cuemu_unit *unit)
{
    for (size_t i = 0; i < unit->variable_count; i++) {
        const struct cuemu_variable *const variable = &unit->variables[i];
        const void *const bytes = symbol_table_host_copy(variable);
        if (bytes && variable->storage != CUEMU_STORAGE_MANAGED &&
            !(variable->flags & CUEMU_VARIABLE_CONST))
            *APPEND(copies, copy_count) = (struct host_copy){.variable = variable, .bytes = bytes};
    }
}

static struct host_copy *copy_at(uintptr_t address)
{
    static size_t modules_seen;
    size_t count = 0;
    for (struct module *const *modules = program_modules(&count); modules_seen < count;
         modules_seen++)
        for (size_t i = 0; i < modules[modules_seen]->unit_count; i++)
            add_unit(modules[modules_seen]->units[i]);
    for (size_t i = 0; i < copy_count; i++)
        if (address - (uintptr_t)copies[i].bytes < copies[i].variable->size)
            return &copies[i];
    return NULL;
}

static bool device_code_uses(const struct cuemu_variable *variable)
{
    size_t count = 0;
    struct module *const *const modules = program_modules(&count);
    for (size_t m = 0; m < count; m++) {
        for (size_t u = 0; u < modules[m]->unit_count; u++) {
            const struct cuemu_unit *const unit = modules[m]->units[u];
            for (size_t i = 0; i < unit->variable_count; i++)
                if (unit->variables[i].address == variable->address &&
                    unit->variables[i].flags & CUEMU_VARIABLE_USED)
                    return true;
        }
    }
    return false;
}

/* The host's copy starts as zeros, whatever the initializer. */
static bool is_blank(const struct host_copy *copy)
{
    return !copy->bytes[0] && memcmp(copy->bytes, copy->bytes + 1, copy->variable->size - 1) == 0;
}

/* If there is no room for the device's copy, there is nothing to differ from. */
static const unsigned char *device_bytes(const struct host_copy *copy)
{
    const struct region *const region = memory_variable(program_device()->memory, copy->variable);
    return region && region->host ? region->host : copy->bytes;
}

static struct finding *finding_about(const struct host_copy *copy, enum access_kind access,
                                     uint64_t size)
{
    const struct region region = memory_describe_variable(copy->variable);
    const bool is_constant = region.space == CUEMU_SPACE_CONSTANT;
    const bool reads = access == ACCESS_READ;
    struct finding *const finding = finding_new(
        FINDING_INVALID_POINTER, SEVERITY_ERROR, (struct place){0}, "host code %s %s variable '%s'",
        reads ? "reads" : "writes", is_constant ? "__constant__" : "__device__", region.name);
    locate_finding(finding, 0);
    finding->space = region.space;
    finding->access = access;
    finding->size = size;
    finding->object = intern(region.name);
    finding->object_size = region.size;
    finding->fold_key =
        hash_number(hash_string(region.base, finding->place.file), finding->place.line);
    finding_relate(finding, "declaration", module_variable_place(copy->variable),
                   "'%s' lies in the device's memory", region.name);
    finding->hardware = alloc_string(
        reads ? "the host silently reads a copy of its own, not the value that the device has."
              : "the host silently writes a copy of its own, and kernels see the old value.");
    finding->hint =
        alloc_format("use %s, or cudaMemcpy with the address from cudaGetSymbolAddress%s.",
                     reads ? "cudaMemcpyFromSymbol" : "cudaMemcpyToSymbol",
                     is_constant ? "" : ". Both sides can use a __managed__ variable directly");
    return finding;
}

static void forget_writes(struct host_copy *copy)
{
    finding_free(copy->write);
    copy->write = NULL;
    copy->missed_a_launch = false;
    bits_set(copy->written, copy->first, copy->end - copy->first, false);
}

/* The initial value agrees by chance, as when a counter is cleared for the first time. */
static void forget_writes_that_arrived(struct host_copy *copy)
{
    const unsigned char *const device = device_bytes(copy);
    for (uint64_t i = copy->first; i < copy->end; i++)
        if (bits_get(copy->written, i) && copy->bytes[i] != device[i])
            return;
    forget_writes(copy);
    const unsigned char *const initial = copy->variable->image;
    copy->is_mirror = !is_blank(copy) && memcmp(copy->bytes + copy->first, initial + copy->first,
                                                copy->end - copy->first) != 0;
}

static void note_write(struct host_copy *copy, uint64_t offset, uint64_t size)
{
    if (!copy->write) {
        copy->write = finding_about(copy, ACCESS_WRITE, size);
        copy->written = copy->written ?: alloc_zeroed(1, bits_bytes(copy->variable->size));
        copy->first = copy->end = offset;
    }
    bits_set(copy->written, offset, size, true);
    copy->first = offset < copy->first ? offset : copy->first;
    copy->end = offset + size > copy->end ? offset + size : copy->end;
}

/* After a write, the read is no second mistake. Data that no known write explains was put there by
 * code that the compiler did not see. */
static void check_read(struct host_copy *copy, uint64_t offset, uint64_t size)
{
    if (copy->write || memcmp(copy->bytes + offset, device_bytes(copy) + offset, size) == 0)
        return;
    copy->is_mirror = !copy->was_misread && !is_blank(copy);
    copy->was_misread = !copy->is_mirror;
    if (copy->was_misread)
        program_report(finding_about(copy, ACCESS_READ, size));
}

static void note_use(struct host_copy *copy, uint64_t offset, uint64_t size, int use)
{
    const uint64_t room = copy->variable->size - offset;
    if (use == CUEMU_HOST_DOWNLOAD || (use == CUEMU_HOST_UPLOAD && copy->write))
        copy->is_mirror = true;
    else if (use == CUEMU_HOST_WRITE)
        note_write(copy, offset, size < room ? size : room);
    else
        check_read(copy, offset, size < room ? size : room);
}

void cuemu_rt_host_use(const void *address, size_t size, int use)
{
    const int own_errno = errno;
    program_start();
    if (size && program_is_owner()) {
        call_lock();
        struct host_copy *const copy = copy_at((uintptr_t)address);
        if (copy && !copy->is_mirror)
            note_use(copy, (uint64_t)((const unsigned char *)address - copy->bytes), size, use);
        call_unlock();
    }
    errno = own_errno;
}

static void note_launch(struct task *task)
{
    (void)task;
    for (size_t i = 0; i < copy_count; i++) {
        if (copies[i].write && !copies[i].is_mirror)
            forget_writes_that_arrived(&copies[i]);
        copies[i].missed_a_launch = copies[i].write != NULL;
    }
}

static void report_lost_writes(void)
{
    for (size_t i = 0; i < copy_count; i++) {
        struct host_copy *const copy = &copies[i];
        if (copy->missed_a_launch && !copy->is_mirror && device_code_uses(copy->variable)) {
            copy->missed_a_launch = false;
            program_report(copy->write);
            copy->write = NULL;
        }
    }
}

SUBSCRIBE(work_observer, .before_kernel = note_launch);
SUBSCRIBE(program_listener, .before_report = report_lost_writes);
