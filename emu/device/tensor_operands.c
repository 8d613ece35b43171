#include "device/tensor_operands.h"

#include "base/alloc.h"
#include "base/text.h"
#include "check/proxy_fence.h"
#include "check/race.h"
#include "check/shared.h"
#include "check/wording.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "device/copy.h"
#include "device/running.h"
#include "memory/address.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noreturn)) static void end_launch(const struct cuemu_site *site, char *message,
                                                 const char *hint)
{
    copy_report_fault(site, FINDING_API_MISUSE, LAUNCH_ILLEGAL_INSTRUCTION, message, hint);
    schedule_abandon(LAUNCH_ILLEGAL_INSTRUCTION);
}

static void check_place(const struct cuemu_site *site, uint64_t address)
{
    static const char hint[] = "declare the kernel's parameter as const __grid_constant__ "
                               "CUtensorMap, and pass it on by address or by reference. Or keep "
                               "the map in __constant__ or global memory.";
    const struct cuemu_variable *const local =
        address_is_local(address)
            ? address_decode_local(address, here.stack_top, here.thread->number).variable
            : NULL;
    if (local && !(local->flags & CUEMU_VARIABLE_GRID_CONSTANT))
        copy_report_fault(
            site, FINDING_INVALID_POINTER, LAUNCH_ILLEGAL_ADDRESS,
            alloc_format("the tensor map is in '%s', a copy in the thread's local memory",
                         local->name ?: "(unnamed)"),
            hint);
    else if (shared_view(here.thread->block, address))
        copy_report_fault(
            site, FINDING_INVALID_POINTER, LAUNCH_ILLEGAL_ADDRESS,
            alloc_string("the tensor map is in shared memory"),
            "copy it to global memory with tensormap.cp_fenceproxy, and use it there.");
    else if (!local)
        copy_check_aligned(site, "the tensor map", address, TENSOR_MAP_ALIGNMENT);
}

static uint64_t digest_of(const struct tensor_map *map)
{
    return access_digest((const unsigned char *)map, sizeof *map);
}

/* 0 unless this launch has written the map. */
static stamp_t last_write(const struct view *view, uint64_t offset)
{
    stamp_t write = 0;
    for (uint64_t at = offset; !write && at < offset + TENSOR_MAP_BYTES; at++)
        write = view->pages[at >> PAGE_SHIFT].is_written ? shadow_last_write(view, at) : 0;
    return write;
}

static void check_acquired(const struct cuemu_site *site, const struct target *target,
                           const struct tensor_map *map)
{
    struct thread *const thread = here.thread;
    const struct view *const view = target->view;
    if (!view || !view->pages || view->region->space != CUEMU_SPACE_GLOBAL ||
        proxy_fence_has_acquired(thread, view->region->base + target->offset, digest_of(map)))
        return;
    const stamp_t write = last_write(view, target->offset);
    const struct tally_key key = {.kind = FINDING_RACE,
                                  .severity = SEVERITY_ERROR,
                                  .site = site,
                                  .region = view->region,
                                  .other =
                                      module_site(stamp_site_id(&plan_of(thread)->stamps, write))};
    if (!write || !findings_is_new(thread, &key))
        return;
    struct finding *const finding = findings_create(
        thread, &key, "use of a tensor map follows a write to it with no proxy fence between");
    const struct writer writer = race_writer(launch_of(thread), write);
    wording_writer(finding_relate(finding, "other-access", writer.place, "it was written here"),
                   &writer);
    finding->hardware = alloc_string("a GPU goes on silently, and may use the old map.");
    finding->hint = alloc_string(
        "after the write use fence.proxy.tensormap::generic.release.gpu, and in each block that "
        "uses the map, fence.proxy.tensormap::generic.acquire.gpu [map], 128.");
    findings_submit(thread, &key, finding);
}

/* The launch ends if the address is bad, since nothing tells how many bytes the copy would bring.
 */
static struct tensor_map read_map(const struct cuemu_site *site, uint64_t address,
                                  struct target *target)
{
    const struct access read = {.site = site,
                                .address = address,
                                .size = TENSOR_MAP_BYTES,
                                .alignment = 1,
                                .kind = ACCESS_READ,
                                .use = USE_READ};
    if (!access_resolve(here.thread, &read, target))
        schedule_abandon(LAUNCH_ILLEGAL_ADDRESS);
    if (target->view)
        access_record(here.thread, &read, target);
    struct tensor_map map;
    memcpy(&map, target->host, sizeof map);
    return map;
}

struct tensor_map tensor_operands_fetch_map(const struct cuemu_site *site, uint64_t address,
                                            unsigned rank, bool is_im2col)
{
    check_place(site, address);
    struct target target;
    const struct tensor_map map = read_map(site, address, &target);
    struct error error;
    if (!tensor_map_check(&map, &error))
        end_launch(site,
                   map.address || map.rank
                       ? alloc_format("the operand is no valid tensor map: %s", error.message)
                       : alloc_string("the operand is no tensor map: nothing has filled it in"),
                   "pass the address of a CUtensorMap that cuTensorMapEncodeTiled has made. Check "
                   "what that returned, and that the map reached the device.");
    if (map.rank != rank)
        end_launch(site,
                   alloc_format("a %ud copy is given a tensor map of rank %u", rank, map.rank),
                   "give the instruction as many dimensions as the map has.");
    if (map.is_im2col != is_im2col)
        end_launch(site,
                   alloc_format("a copy in %s mode is given a tensor map for %s mode",
                                is_im2col ? "im2col" : "tile", is_im2col ? "tile" : "im2col"),
                   "cuTensorMapEncodeTiled goes with .tile, and cuTensorMapEncodeIm2col with "
                   ".im2col.");
    if (map.is_im2col && map.interleave)
        schedule_fail("im2col copies of interleaved tensors are not supported, at %s:%u",
                      site->file, site->line);
    check_acquired(site, &target, &map);
    return map;
}

void tensor_operands_check_start(const struct cuemu_site *site, const struct tensor_map *map,
                                 const int32_t *start, bool is_store)
{
    const unsigned unit = tensor_map_unit_bytes(map);
    if ((int64_t)start[0] * unit % TENSOR_CHUNK_BYTES) {
        char *const hint = alloc_format("make it a multiple of %u. Coordinates count elements, and "
                                        "the first is that of the innermost dimension.",
                                        TENSOR_CHUNK_BYTES / unit);
        copy_report_fault(site, FINDING_MISALIGNED, LAUNCH_ILLEGAL_INSTRUCTION,
                          alloc_format("the first coordinate, %" PRId32
                                       ", starts the box at no multiple "
                                       "of 16 bytes",
                                       start[0]),
                          hint);
        free(hint);
    }
    for (unsigned i = 0; is_store && i < map->rank; i++)
        if (start[i] < 0)
            copy_report_fault(
                site, FINDING_OUT_OF_BOUNDS, LAUNCH_ILLEGAL_INSTRUCTION,
                alloc_format("a tensor store starts at %" PRId32 " in dimension %u", start[i], i),
                "only loads take negative coordinates. A store may overhang the far end.");
}

void tensor_operands_check_reduction(const struct cuemu_site *site, struct reduction reduction)
{
    if (reduction.operation != CUEMU_NO_REDUCTION && !reduction_exists(reduction))
        end_launch(site,
                   alloc_format("this reduction does not exist for the tensor map's type, %s",
                                tensor_element_name(reduction.element)),
                   "add takes u32, s32, u64 and floats; min and max take 32- and 64-bit integers, "
                   "f16 and bf16; inc and dec take u32; and, or and xor take u32, s32 and u64.");
}

static void note_shape(struct finding *finding, const struct tensor_map *map)
{
    struct text shape = {0};
    uint64_t span = map->sizes[0] * tensor_map_unit_bytes(map);
    text_addf(&shape, "globalDim {%" PRIu64, map->sizes[0]);
    for (unsigned i = 1; i < map->rank; i++) {
        text_addf(&shape, ", %" PRIu64, map->sizes[i]);
        span += (map->sizes[i] - 1) * map->strides[i - 1];
    }
    for (unsigned i = 1; i < map->rank; i++)
        text_addf(&shape, "%s%" PRIu64, i == 1 ? "} and globalStrides {" : ", ",
                  map->strides[i - 1]);
    finding_note(finding, "with %s}, the tensor of %s spans %" PRIu64 " bytes.",
                 text_string(&shape), tensor_element_name(map->element), span);
    text_free(&shape);
}

void tensor_operands_report_overhang(const struct cuemu_site *site, const struct tensor_map *map,
                                     const struct tensor_row *row, const struct region *region,
                                     enum access_kind kind)
{
    struct thread *const thread = here.thread;
    const struct tally_key key = {.kind = FINDING_OUT_OF_BOUNDS,
                                  .severity = SEVERITY_ERROR,
                                  .site = site,
                                  .region = region,
                                  .access = kind};
    findings_set_status(thread, LAUNCH_ILLEGAL_ADDRESS);
    if (!findings_is_new(thread, &key))
        return;
    const struct access access = {
        .address = row->address, .size = row->end - row->first, .kind = kind};
    const uint64_t offset = row->address - region->base;
    char *const object = wording_object(region);
    struct finding *const finding =
        findings_create(thread, &key, "tensor copy %s past the end of %s",
                        kind == ACCESS_READ ? "reads" : "writes", object);
    wording_access(finding, &access, region);
    finding->label = alloc_format("a row of the box is at bytes %" PRIu64 "..%" PRIu64, offset,
                                  offset + access.size - 1);
    wording_origin(finding, region);
    note_shape(finding, map);
    finding->hardware = alloc_string("a GPU goes on silently, or faults.");
    finding->hint = alloc_string("a copy stops only at the map's sizes, so they must fit the "
                                 "allocation. They go from the innermost dimension outwards, in "
                                 "elements, and the strides are in bytes.");
    free(object);
    findings_submit(thread, &key, finding);
}

void cuemu_rt_tensor_map_acquire(const struct cuemu_site *site, const void *map)
{
    struct thread *const thread = schedule_caller(site);
    const struct view *const view = access_known_view(thread, (uintptr_t)map);
    if (view && view->host && region_contains(view->region, (uintptr_t)map, TENSOR_MAP_BYTES))
        proxy_fence_acquire_map(
            thread, (uintptr_t)map,
            access_digest(view->host + ((uintptr_t)map - view->region->base), TENSOR_MAP_BYTES));
}

struct field {
    size_t offset, size;
    unsigned count;
};

#define SCALAR(member)                                                                             \
    {                                                                                              \
        offsetof(struct tensor_map, member), sizeof((struct tensor_map){0}.member), 1              \
    }
#define ARRAY(member)                                                                              \
    {                                                                                              \
        offsetof(struct tensor_map, member), sizeof((struct tensor_map){0}.member[0]),             \
            COUNT_OF((struct tensor_map){0}.member)                                                \
    }

static const struct field fields[] = {
    [CUEMU_TENSOR_GLOBAL_ADDRESS] = SCALAR(address),
    [CUEMU_TENSOR_RANK] = SCALAR(rank),
    [CUEMU_TENSOR_BOX_DIM] = ARRAY(box),
    [CUEMU_TENSOR_GLOBAL_DIM] = ARRAY(sizes),
    [CUEMU_TENSOR_GLOBAL_STRIDE] = ARRAY(strides),
    [CUEMU_TENSOR_ELEMENT_STRIDE] = ARRAY(steps),
    [CUEMU_TENSOR_ELEMTYPE] = SCALAR(element),
    [CUEMU_TENSOR_INTERLEAVE_LAYOUT] = SCALAR(interleave),
    [CUEMU_TENSOR_SWIZZLE_MODE] = SCALAR(swizzle),
    [CUEMU_TENSOR_FILL_MODE] = SCALAR(fills_nan),
};

/* A value that is too large becomes the field's largest, which no valid map has. */
void cuemu_rt_tensor_map_replace(const struct cuemu_site *site, void *map, int field,
                                 unsigned dimension, uint64_t value)
{
    schedule_caller(site);
    const struct field *const place = &fields[field];
    const uint64_t most = UINT64_MAX >> (64 - 8 * place->size);
    value += field == CUEMU_TENSOR_RANK;
    value = value < most ? value : most;
    if (dimension < place->count)
        running_write(site, (uintptr_t)map + place->offset + dimension * place->size, &value,
                      place->size);
}
