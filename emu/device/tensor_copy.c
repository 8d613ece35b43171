/* Tensor copies and reductions. Each row passes through a buffer, where it is filled or clipped. */
#include "base/bits.h"
#include "base/round.h"
#include "check/uninitialized.h"
#include "core/schedule.h"
#include "device/copy.h"
#include "device/tensor_operands.h"

#include <string.h>

enum { BOX_ALIGNMENT = 128, NAN_FILL = 0x7ff7 };

struct transfer {
    struct async_operation *operation;
    const struct tensor_map *map;
    uint64_t shared;
    const struct region *region; /* that the tensor starts in, if that is alive */
    bool has_failed;             /* in global memory, which it then leaves alone */
    struct tensor_row row;
    struct view buffer; /* of the row */
    unsigned char bytes[TENSOR_LONGEST_ROW];
    unsigned char written[TENSOR_LONGEST_ROW / 8 + 1];
};

/* The buffer counts as partly set, so that unwritten bytes pass through it unremarked. */
static struct region buffer_region = {.was_written = true};

/* False, after a report, if the box does not fit in shared memory. */
static bool begin(struct transfer *transfer, struct async_operation *operation,
                  const struct tensor_map *map, uint64_t shared, enum access_kind kind)
{
    const struct region *const region = access_region(operation->thread, map->address);
    transfer->operation = operation;
    transfer->map = map;
    transfer->shared = shared;
    transfer->region =
        region && !region->is_freed && region_contains(region, map->address, 1) ? region : NULL;
    transfer->has_failed = false;
    transfer->buffer = (struct view){
        .region = &buffer_region, .host = transfer->bytes, .written = transfer->written};
    const struct access whole = {.site = operation->access.site,
                                 .address = shared,
                                 .size = tensor_box_span(map),
                                 .alignment = 1,
                                 .kind = kind,
                                 .async = operation};
    struct target target;
    return access_resolve(operation->thread, &whole, &target);
}

static bool reaches_row(struct transfer *transfer, enum access_kind kind)
{
    const struct tensor_row *const row = &transfer->row;
    if (row->first == row->end || transfer->has_failed)
        return false;
    if (!transfer->region || region_contains(transfer->region, row->address, row->end - row->first))
        return true;
    tensor_operands_report_overhang(transfer->operation->access.site, transfer->map, row,
                                    transfer->region, kind);
    transfer->has_failed = true;
    return false;
}

/* A run of the row that stays together in shared memory, though its chunks may change places. */
struct piece {
    uint64_t address;
    uint32_t size;
    uint32_t flip; /* byte i of the run is at address + (i ^ flip) */
};

static struct piece piece_at(const struct transfer *transfer, uint32_t at, uint32_t end)
{
    const uint64_t address = transfer->shared + transfer->row.shared_offset + at;
    const uint64_t swizzled = tensor_box_swizzle(transfer->map, address);
    const unsigned span = tensor_map_swizzle_bytes(transfer->map);
    if (!span)
        return (struct piece){.address = address, .size = end - at};
    if (address % span == 0 && end - at >= span)
        return (struct piece){.address = address, .size = span, .flip = address ^ swizzled};
    const uint32_t left = TENSOR_CHUNK_BYTES - address % TENSOR_CHUNK_BYTES;
    return (struct piece){.address = swizzled, .size = end - at < left ? end - at : left};
}

static void swap_chunks(unsigned char *bytes, uint32_t size, uint32_t chunk, uint32_t flip)
{
    unsigned char spare[TENSOR_CHUNK_BYTES];
    for (uint32_t at = 0; at < size; at += chunk)
        if (at < (at ^ flip)) {
            memcpy(spare, bytes + at, chunk);
            memcpy(bytes + at, bytes + (at ^ flip), chunk);
            memcpy(bytes + (at ^ flip), spare, chunk);
        }
}

static void flip_piece(struct transfer *transfer, uint32_t at, const struct piece *piece)
{
    if (!piece->flip)
        return;
    swap_chunks(transfer->bytes + at, piece->size, TENSOR_CHUNK_BYTES, piece->flip);
    swap_chunks(transfer->written + at / 8, piece->size / 8, TENSOR_CHUNK_BYTES / 8,
                piece->flip / 8);
}

static bool read_into_buffer(struct transfer *transfer, uint32_t at, uint64_t address,
                             uint32_t size)
{
    struct async_operation *const operation = transfer->operation;
    const struct target buffer = access_target(&transfer->buffer, at);
    struct target source;
    const bool can_read = async_read(operation, address, size, &source);
    uninitialized_move(operation->thread, &operation->access, can_read ? &source : NULL, &buffer);
    return can_read;
}

static bool write_from_buffer(struct transfer *transfer, uint32_t at, uint64_t address,
                              uint32_t size)
{
    struct async_operation *const operation = transfer->operation;
    const struct target buffer = access_target(&transfer->buffer, at);
    struct target destination;
    if (!async_write(operation, address, size, &destination))
        return false;
    uninitialized_move(operation->thread, &operation->access, &buffer, &destination);
    return true;
}

static void fill_row(struct transfer *transfer)
{
    const uint16_t fill = transfer->map->fills_nan ? NAN_FILL : 0;
    for (uint32_t at = 0; at < transfer->row.size; at += sizeof fill)
        memcpy(transfer->bytes + at, &fill, sizeof fill);
    memset(transfer->written, UINT8_MAX, transfer->row.size / 8);
}

/* Ties go to even. */
static void round_to_tf32(unsigned char *bytes, uint32_t size)
{
    enum { DROPPED = 13, HALF = 1 << (DROPPED - 1), INFINITE = 0x7f800000 };
    for (uint32_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, bytes + at, sizeof bits);
        bits = (bits & INT32_MAX) > INFINITE ? INT32_MAX : bits + HALF - 1 + (bits >> DROPPED & 1);
        bits = bits >> DROPPED << DROPPED;
        memcpy(bytes + at, &bits, sizeof bits);
    }
}

static void load_row(struct transfer *transfer)
{
    const struct tensor_row *const row = &transfer->row;
    const enum cuemu_element element = transfer->map->element;
    const bool is_reached = reaches_row(transfer, ACCESS_READ);
    const uint32_t inside = is_reached ? row->end - row->first : 0;
    if (inside < row->size)
        fill_row(transfer);
    if (inside)
        transfer->has_failed = !read_into_buffer(transfer, row->first, row->address, inside);
    if (element == CUEMU_ELEMENT_TF32 || element == CUEMU_ELEMENT_TF32_FTZ)
        round_to_tf32(transfer->bytes + row->first, inside);
    for (uint32_t at = 0; at < row->size;) {
        const struct piece piece = piece_at(transfer, at, row->size);
        flip_piece(transfer, at, &piece);
        write_from_buffer(transfer, at, piece.address, piece.size);
        at += piece.size;
    }
}

static uint32_t deliver_box(struct delivery *delivery, const void *context)
{
    struct tensor_box box = *(const struct tensor_box *)context;
    struct transfer transfer;
    if (begin(&transfer, &delivery->operation, box.map, delivery->to, ACCESS_WRITE))
        while (tensor_box_next(&box, &transfer.row))
            load_row(&transfer);
    return tensor_box_bytes(box.map);
}

void cuemu_rt_tensor_load(const struct cuemu_site *site, void *to, const void *map, unsigned rank,
                          const int32_t *coordinates, int is_im2col, const uint16_t *offsets,
                          void *mbarrier, int multicast)
{
    schedule_caller(site);
    const struct tensor_map fetched =
        tensor_operands_fetch_map(site, (uintptr_t)map, rank, is_im2col);
    tensor_operands_check_start(site, &fetched, coordinates, false);
    copy_check_aligned(site, "the destination of a tensor copy", (uintptr_t)to, BOX_ALIGNMENT);
    copy_deliver(&(struct counted_copy){.site = site,
                                        .kind = ASYNC_BULK_LOAD,
                                        .to = (uintptr_t)to,
                                        .mbarrier = (uintptr_t)mbarrier,
                                        .multicast = multicast},
                 deliver_box,
                 &(struct tensor_box){.map = &fetched, .start = coordinates, .offsets = offsets});
}

/* A GPU stores the whole of a chunk that the tensor ends in. Past the end of an allocation that
 * meets only the allocator's padding. */
static uint32_t stored_end(const struct transfer *transfer)
{
    const struct tensor_row *const row = &transfer->row;
    const uint32_t end = (uint32_t)round_up(row->end, TENSOR_CHUNK_BYTES);
    if (!transfer->region)
        return end;
    const uint64_t room = transfer->region->base + transfer->region->size - row->address;
    return end - row->first <= room ? end : row->first + (uint32_t)room;
}

static bool reduce_from_buffer(struct transfer *transfer, uint32_t size, struct reduction reduction)
{
    const struct tensor_row *const row = &transfer->row;
    struct async_operation *const operation = transfer->operation;
    struct target destination;
    if (!async_reduce(operation, row->address, size, &destination))
        return false;
    struct access inside = operation->access;
    inside.size = row->end - row->first;
    if (destination.view)
        uninitialized_check_load(operation->thread, &inside, &destination);
    reduction_apply(reduction, destination.host, transfer->bytes + row->first,
                    size - size % tensor_element_bytes(reduction.element));
    if (destination.view && destination.view->written &&
        bits_count(transfer->written, row->first, inside.size) < inside.size)
        bits_copy(destination.view->written, destination.offset, transfer->written, row->first,
                  inside.size);
    return true;
}

static void store_row(struct transfer *transfer, struct reduction reduction)
{
    const struct tensor_row *const row = &transfer->row;
    const uint32_t end = stored_end(transfer);
    for (uint32_t at = row->first; at < end;) {
        const struct piece piece = piece_at(transfer, at, end);
        read_into_buffer(transfer, at, piece.address, piece.size);
        flip_piece(transfer, at, &piece);
        at += piece.size;
    }
    transfer->operation->incoming = transfer->bytes + row->first;
    transfer->has_failed =
        reduction.operation == CUEMU_NO_REDUCTION
            ? !write_from_buffer(transfer, row->first, row->address, end - row->first)
            : !reduce_from_buffer(transfer, end - row->first, reduction);
}

void cuemu_rt_tensor_store(const struct cuemu_site *site, const void *from, const void *map,
                           unsigned rank, const int32_t *coordinates, int is_im2col, int reduction)
{
    struct thread *const thread = schedule_caller(site);
    const struct tensor_map fetched =
        tensor_operands_fetch_map(site, (uintptr_t)map, rank, is_im2col);
    const struct reduction how = {reduction, fetched.element};
    tensor_operands_check_reduction(site, how);
    tensor_operands_check_start(site, &fetched, coordinates, true);
    copy_check_aligned(site, "the source of a tensor store", (uintptr_t)from, BOX_ALIGNMENT);
    struct async_operation operation = async_begin(thread, site, ASYNC_BULK_STORE);
    const uint64_t place = hash_number(
        access_digest((const void *)coordinates, rank * sizeof *coordinates), (uintptr_t)from);
    if (reduction == CUEMU_NO_REDUCTION &&
        async_repeats_store(
            &operation, hash_number(place, access_digest((const void *)&fetched, sizeof fetched))))
        return;
    struct tensor_box box = {.map = &fetched, .start = coordinates};
    struct transfer transfer;
    if (begin(&transfer, &operation, &fetched, (uintptr_t)from, ACCESS_READ))
        while (tensor_box_next(&box, &transfer.row))
            if (reaches_row(&transfer, ACCESS_WRITE))
                store_row(&transfer, how);
    async_end(&operation);
}

void cuemu_rt_tensor_prefetch(const struct cuemu_site *site, const void *map, unsigned rank,
                              int is_im2col)
{
    schedule_caller(site);
    tensor_operands_fetch_map(site, (uintptr_t)map, rank, is_im2col);
}
