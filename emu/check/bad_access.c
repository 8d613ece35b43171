#include "check/bad_access.h"

#include "base/alloc.h"
#include "base/text.h"
#include "check/overrun_hint.h"
#include "check/short_address.h"
#include "check/wording.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "memory/address.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A null pointer with any likely index. */
#define NULL_REACH ((uint64_t)1 << 28)

static const char faults_illegal[] = "a GPU faults with an illegal address.";
static const char faults_on_host_memory[] =
    "a GPU faults with an illegal address, unless its system shares all memory.";

static enum severity severity_on(const struct thread *thread, bool tolerated_on_first_cards)
{
    return tolerated_on_first_cards && !plan_of(thread)->capability->faults ? SEVERITY_WARNING
                                                                            : SEVERITY_ERROR;
}

/* A pointer from a bad or unwritten place is null, which is no news. A write that shares its line
 * with a null read is listed all the same, as in `to[i] = from[i]`. */
static bool may_follow_bad_read(const struct thread *thread, const struct tally_key *key)
{
    struct tally_key read = *key;
    read.access = ACCESS_READ;
    return thread->taint && key->kind == FINDING_NULL_POINTER &&
           (key->access == ACCESS_READ || !findings_find(thread, &read));
}

/* Notes what follows from refusing the access. Returns the finding to fill in, if it is new. */
static struct finding *begin(struct thread *thread, const struct access *access,
                             const struct tally_key *key, const char *problem)
{
    struct launch *const launch = launch_of(thread);
    const bool follows = may_follow_bad_read(thread, key);
    if (key->severity == SEVERITY_ERROR) {
        findings_set_status(thread, key->kind == FINDING_MISALIGNED ? LAUNCH_MISALIGNED_ADDRESS
                                                                    : LAUNCH_ILLEGAL_ADDRESS);
        if (access->kind != ACCESS_WRITE)
            thread->taint |= TAINT_ADDRESS;
        if (access->kind != ACCESS_READ && key->region)
            map_put(&check_launch(launch)->run.damaged, findings_object(key->region), launch);
    }
    if (follows || !findings_is_new(thread, key))
        return NULL;
    char *const what = wording_size(access);
    char *const object = key->region ? wording_object(key->region) : NULL;
    struct finding *const finding = findings_create(thread, key, "%s %s%s%s", what, problem,
                                                    object ? " " : "", object ? object : "");
    wording_access(finding, access, key->region);
    if (key->region)
        wording_origin(finding, key->region);
    free(object);
    free(what);
    return finding;
}

static void report_simply(struct thread *thread, const struct access *access,
                          enum finding_kind kind, const struct region *region, const char *problem,
                          const char *hardware, const char *hint)
{
    const struct tally_key key = {.kind = kind,
                                  .severity = SEVERITY_ERROR,
                                  .site = access->site,
                                  .region = region,
                                  .access = access->kind};
    struct finding *const finding = begin(thread, access, &key, problem);
    if (!finding)
        return;
    if (!region)
        finding->space = kind == FINDING_INVALID_POINTER ? CUEMU_SPACE_HOST : CUEMU_SPACE_GLOBAL;
    if (kind == FINDING_NULL_POINTER)
        finding->label = alloc_format("the address is %" PRId64, (int64_t)access->address);
    finding->hardware = alloc_string(hardware);
    finding->hint = alloc_string(hint);
    findings_submit(thread, &key, finding);
}

static char *label_bytes(const struct access *access, const struct region *region, int64_t offset)
{
    const int64_t last = offset + (int64_t)(access->size ? access->size - 1 : 0);
    if (!region->name || !region->element_size || offset % (int64_t)region->element_size ||
        access->size > region->element_size)
        return alloc_format("touches bytes %" PRId64 "..%" PRId64, offset, last);
    char *const element = wording_element(region, region->base + (uint64_t)offset);
    char *const label = alloc_format("%s occupies bytes %" PRId64 "..%" PRId64, element, offset,
                                     offset + region->element_size - 1);
    free(element);
    return label;
}

void bad_access_report_outside(struct thread *thread, const struct access *access,
                               const struct region *region, int64_t offset)
{
    const struct tally_key key = {.kind = FINDING_OUT_OF_BOUNDS,
                                  .severity =
                                      severity_on(thread, region->space == CUEMU_SPACE_SHARED),
                                  .site = access->site,
                                  .region = region,
                                  .access = access->kind};
    struct finding *const finding =
        begin(thread, access, &key, offset < 0 ? "before the start of" : "past the end of");
    struct tally *const tally =
        finding ? findings_list(thread, &key, finding) : findings_find(thread, &key);
    if (!tally)
        return;
    const int64_t end = (int64_t)((uint64_t)offset + access->size);
    tally->lowest = finding || offset < tally->lowest ? offset : tally->lowest;
    tally->highest = finding || end > tally->highest ? end : tally->highest;
    if (!finding)
        return;
    finding->label = label_bytes(access, region, offset);
    tally->region = *region;
    tally->conclude = overrun_hint_explain;
    overrun_hint_explain(launch_of(thread), tally);
    findings_show(thread, access->site, finding);
}

void bad_access_report_misaligned(struct thread *thread, const struct access *access,
                                  const struct region *region, int64_t offset)
{
    const struct tally_key key = {.kind = FINDING_MISALIGNED,
                                  .severity =
                                      severity_on(thread, region->space != CUEMU_SPACE_LOCAL),
                                  .site = access->site,
                                  .region = region,
                                  .access = access->kind};
    struct finding *const finding = begin(thread, access, &key, "at a misaligned address in");
    if (!finding)
        return;
    const int64_t start = offset - access->align_offset;
    finding->label = alloc_format("byte %" PRId64 " (0x%" PRIx64 ") is not a multiple of %u", start,
                                  (uint64_t)start, access->alignment);
    finding->hardware = alloc_string(
        key.severity == SEVERITY_ERROR ? "a GPU faults with a misaligned address."
        : region->space == CUEMU_SPACE_SHARED
            ? "capability 1.x makes the access at its exact address. It will fault from 2.0 on."
            : "capability 1.x drops the address's low bits. It will fault from 2.0 on.");
    finding->hint =
        alloc_format("this type must lie at a multiple of %u bytes. Round the offset up, "
                     "here to %" PRId64 ", or copy with memcpy.",
                     access->alignment, (start | (access->alignment - 1)) + 1);
    findings_submit(thread, &key, finding);
}

void bad_access_report_local(struct thread *thread, const struct access *access,
                             const struct cuemu_variable *variable, int64_t offset)
{
    const struct region region = memory_describe_variable(variable);
    if (region_contains(&region, region.base + (uint64_t)offset, access->size))
        bad_access_report_misaligned(thread, access, &region, offset);
    else
        bad_access_report_outside(thread, access, &region, offset);
}

static void report_nowhere(struct thread *thread, const struct access *access)
{
    report_simply(thread, access, FINDING_OUT_OF_BOUNDS, NULL,
                  "at an address that belongs to nothing", faults_illegal,
                  "look for a pointer that was never set, or an index far too large.");
}

static bool report_foreign_local(struct thread *thread, const struct access *access)
{
    for (unsigned owner = 0; owner < plan_of(thread)->block_threads; owner++) {
        const struct local local = address_decode_local(access->address, here.stack_top, owner);
        if (!local.variable || (uint64_t)local.offset > local.variable->size)
            continue;
        const struct region region = memory_describe_variable(local.variable);
        report_simply(
            thread, access, FINDING_INVALID_POINTER, &region,
            "through a pointer to another thread's",
            "a GPU goes on silently, with this thread's own local memory at that address.",
            "only its own thread can reach a local. Put the data in shared or global "
            "memory, or pass the value with a shuffle.");
        return true;
    }
    return false;
}

void bad_access_report_dead_local(struct thread *thread, const struct access *access,
                                  const struct cuemu_variable *variable)
{
    if (!variable) {
        if (!report_foreign_local(thread, access))
            report_nowhere(thread, access);
        return;
    }
    const struct region region = memory_describe_variable(variable);
    report_simply(thread, access, FINDING_USE_AFTER_FREE, &region, "through a stale pointer to",
                  "a GPU goes on silently, with whatever is there now.",
                  "a local lasts only while its function runs, and only in its own thread. Return "
                  "the value instead, or let the caller provide the storage.");
}

static bool is_mapped(uint64_t address)
{
    unsigned char resident = 0;
    return mincore(address_pointer(address & -(uint64_t)getpagesize()), 1, &resident) == 0;
}

static void report_null(struct thread *thread, const struct access *access)
{
    const struct launch *const launch = launch_of(thread);
    const struct cuemu_site *const failed = check_launch(launch)->run.failed_malloc;
    char *const hint =
        failed ? alloc_format(
                     "the allocation at line %u gave null, since the device's heap of %" PRIu64
                     " bytes had no room. Test its result, and raise the limit with "
                     "cudaDeviceSetLimit(cudaLimitMallocHeapSize, ...).",
                     failed->line, launch->device->heap_limit_bytes)
               : alloc_string("test the pointer first, or check that its allocation succeeded and "
                              "that it was passed on.");
    report_simply(thread, access, FINDING_NULL_POINTER, NULL, "through a null pointer",
                  faults_illegal, hint);
    free(hint);
}

static const struct cuemu_variable *copied_at(const struct module *module, uint64_t address)
{
    for (size_t u = 0; u < module->unit_count; u++) {
        for (size_t i = 0; i < module->units[u]->variable_count; i++) {
            const struct cuemu_variable *const variable = &module->units[u]->variables[i];
            if (variable->host_copy && address - (uintptr_t)variable->host_copy < variable->size)
                return variable;
        }
    }
    return NULL;
}

static void report_host_copy(struct thread *thread, const struct access *access,
                             const struct cuemu_variable *variable)
{
    char *const problem =
        alloc_format("through the host's address of device variable '%s'", variable->name);
    report_simply(thread, access, FINDING_INVALID_POINTER, NULL, problem, faults_on_host_memory,
                  "host code gets the device's address from cudaGetSymbolAddress. A kernel can "
                  "also name the variable itself.");
    free(problem);
}

static void report_without_object(struct thread *thread, const struct access *access)
{
    const struct cuemu_variable *const copied = copied_at(plan_of(thread)->module, access->address);
    if (copied)
        report_host_copy(thread, access, copied);
    else if (access->kind != ACCESS_READ &&
             module_is_read_only(plan_of(thread)->module, access->address, 1))
        report_simply(thread, access, FINDING_INVALID_POINTER, NULL, "in read-only memory",
                      faults_illegal, "a string literal or a const table cannot be changed.");
    else if (!memory_is_device_address(access->address) && is_mapped(access->address))
        report_simply(thread, access, FINDING_INVALID_POINTER, NULL,
                      "through a pointer to host memory", faults_on_host_memory,
                      "pass memory from cudaMalloc, cudaMallocManaged or cudaMallocHost. Check the "
                      "launch's arguments, and pointers inside structs that were copied whole.");
    else if (access->address + NULL_REACH < 2 * NULL_REACH)
        report_null(thread, access);
    else
        report_nowhere(thread, access);
}

static void report_stray(struct thread *thread, const struct access *access, enum stray stray)
{
    static const struct {
        const char *problem, *hint;
    } texts[] = {
        [STRAY_WILD] =
            {"at a 32-bit address that is not in shared memory",
             "make the address with __cvta_generic_to_shared: a cast only cuts a pointer "
             "short. Check that it is set, and that any offset is in bytes."},
        [STRAY_NOT_SHARED] =
            {"through a shared address made from a pointer that is not shared",
             "__cvta_generic_to_shared and map_shared_rank take only pointers into "
             "__shared__ memory. Reach other memory through the pointer itself."},
        [STRAY_RANK] =
            {"in the shared memory of a block that the cluster does not have",
             "a block's rank must be below cluster.num_blocks(). Check the rank, and that "
             "the kernel is launched in clusters of the size that it expects."},
    };
    if (stray == STRAY_UNTAGGED)
        schedule_fail("the kernel has too many shared variables to give each a 32-bit address; put "
                      "some in one struct");
    const struct tally_key key = {.kind = FINDING_INVALID_POINTER,
                                  .severity = SEVERITY_ERROR,
                                  .site = access->site,
                                  .access = access->kind};
    struct finding *const finding = begin(thread, access, &key, texts[stray].problem);
    if (!finding)
        return;
    finding->space = CUEMU_SPACE_SHARED;
    if (stray == STRAY_WILD)
        finding->label =
            alloc_format("the address is %#" PRIx32,
                         access->address == ADDRESS_DYNAMIC_SHARED ? 0 : (uint32_t)access->address);
    if (stray == STRAY_RANK) {
        const unsigned blocks = plan_of(thread)->cluster_blocks;
        finding->label = alloc_format("the cluster has %u block%s", blocks, text_plural(blocks));
    }
    finding->hardware = alloc_string("a GPU faults, or goes on silently with other shared bytes.");
    finding->hint = alloc_string(texts[stray].hint);
    findings_submit(thread, &key, finding);
}

static uint64_t address_for(const struct thread *thread, const struct cuemu_variable *variable)
{
    return module_variable_is_global(variable)
               ? variable->address
               : address_in_rank(variable->address, thread->block->cluster_rank);
}

void bad_access_report(struct thread *thread, const struct access *access)
{
    /* The variable that the code names is the one it missed, however far. */
    const struct cuemu_variable *const named = access->site ? access->site->variable : NULL;
    const bool is_named = named && named->storage != CUEMU_STORAGE_LOCAL;
    const enum stray stray =
        is_named ? STRAY_NONE : short_address_stray(plan_of(thread), access->address);
    if (stray != STRAY_NONE) {
        report_stray(thread, access, stray);
        return;
    }
    const struct region *const found =
        access_region(thread, is_named ? address_for(thread, named) : access->address);
    if (!found) {
        report_without_object(thread, access);
        return;
    }
    struct region region = *found;
    if (is_named && named->storage == CUEMU_STORAGE_DYNAMIC_SHARED && named != found->variable) {
        region = memory_describe_variable(named);
        region.base = found->base;
        region.size = found->size;
    }
    const int64_t offset = (int64_t)(access->address - region.base);
    if (region.is_freed)
        report_simply(thread, access, FINDING_USE_AFTER_FREE, &region, "after the freeing of",
                      "a GPU goes on silently, or faults if the memory has been unmapped.",
                      "free it after its last use. A copy of a pointer does not keep it alive.");
    else if (!region_contains(&region, access->address, access->size ? access->size : 1))
        bad_access_report_outside(thread, access, &region, offset);
    else if (region.is_read_only)
        report_simply(thread, access, FINDING_INVALID_POINTER, &region, "to read-only",
                      "a GPU faults, or changes nothing that kernels see.",
                      "kernels cannot write constant memory. Make it __device__, or set it from "
                      "the host.");
    else
        report_nowhere(thread, access);
}

void bad_access_report_fault(struct thread *thread, const struct access *access)
{
    /* The processor names no address for a misaligned vector move, or for one out of its range. */
    if (!access->address && access->kind == ACCESS_NONE)
        report_simply(thread, access, FINDING_OUT_OF_BOUNDS, NULL,
                      "at a wild or misaligned address", "a GPU faults.",
                      "build with `cuemu cc` to learn which.");
    else
        bad_access_report(thread, access);
}
