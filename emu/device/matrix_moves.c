/* A warp's loads and stores of matrices: ldmatrix, stmatrix, movmatrix, and those of wmma.
 *
 * The lanes meet, each reads or writes its own rows of 16 bytes as any access is made, and they
 * meet again. One of the meetings deals the elements out between those rows and the fragments.
 */
#include "base/alloc.h"
#include "check/access.h"
#include "check/shared.h"
#include "check/wording.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "device/aligned.h"
#include "device/fragment.h"
#include "device/running.h"
#include "memory/address.h"

#include <inttypes.h>
#include <string.h>

enum { ROW_BYTES = 16, MOST_ROWS = 2 };

/* A matrix in memory, whose lines are cut into rows. Lane i moves rows i and i + 32. */
struct tile {
    unsigned lines, line_bytes, row_bytes;
    uint64_t stride_bytes;
};

struct move {
    bool is_store, is_transposed;
    void *fragment;
    uint64_t address;
    struct tile tile;
    unsigned char rows[MOST_ROWS][ROW_BYTES];
    /* For wmma alone. */
    struct fragment_layout layout;
    unsigned element_size;
    uint64_t stride;
};

/* The whole tile, with its lines side by side. */
struct exchange {
    void *fragments[WARP_SIZE];
    unsigned char bytes[WARP_SIZE * MOST_ROWS * ROW_BYTES];
};

static unsigned row_count(const struct tile *tile)
{
    return tile->lines * tile->line_bytes / tile->row_bytes;
}

static void exchange_rows(const struct thread *thread, unsigned char *bytes)
{
    const struct move *const mine = aligned_operands(thread);
    const size_t size = mine->tile.row_bytes;
    const unsigned count = row_count(&mine->tile);
    for (size_t i = 0; i < count; i++) {
        struct move *const move = aligned_operands(lane_thread(thread, i % WARP_SIZE));
        /* Short rows overlap, and each load's tail is overwritten by the next. */
        if (mine->is_store)
            memcpy(move->rows[i / WARP_SIZE], bytes + i * size, ROW_BYTES);
        else
            memcpy(bytes + i * size, move->rows[i / WARP_SIZE], ROW_BYTES);
    }
}

static void deal_matrices(const struct move *move, struct exchange *exchange)
{
    for (size_t i = 0; i < move->tile.lines / MATRIX_SIDE; i++) {
        const struct fragment_piece piece = {.bytes = &exchange->bytes[i * MATRIX_SIDE * ROW_BYTES],
                                             .pitch = ROW_BYTES,
                                             .element_size = sizeof(uint16_t),
                                             .run_bytes = sizeof(uint32_t),
                                             .is_transposed = move->is_transposed};
        fragment_move_piece(&piece, exchange->fragments, i * sizeof(uint32_t), !move->is_store);
    }
}

static void deal_fragments(const struct move *move, struct exchange *exchange)
{
    const struct fragment_layout *const layout = &move->layout;
    const size_t pitch = move->tile.line_bytes;
    const size_t across_bytes = (size_t)LANES_PER_LINE * layout->run_bytes;
    for (size_t down = 0; down < layout->height; down++)
        for (size_t across = 0; across < layout->width; across++) {
            const size_t start = move->is_transposed
                                     ? across * across_bytes / move->element_size * pitch +
                                           down * MATRIX_SIDE * move->element_size
                                     : down * MATRIX_SIDE * pitch + across * across_bytes;
            const struct fragment_piece piece = {.bytes = &exchange->bytes[start],
                                                 .pitch = pitch,
                                                 .element_size = move->element_size,
                                                 .run_bytes = layout->run_bytes,
                                                 .is_transposed = move->is_transposed};
            fragment_move_piece(&piece, exchange->fragments, fragment_offset(layout, down, across),
                                !move->is_store);
        }
}

static void deal(struct thread *thread)
{
    const struct move *const mine = aligned_operands(thread);
    struct exchange exchange;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        exchange.fragments[lane] =
            ((const struct move *)aligned_operands(lane_thread(thread, lane)))->fragment;
    if (!mine->is_store)
        exchange_rows(thread, exchange.bytes);
    if (mine->element_size)
        deal_fragments(mine, &exchange);
    else
        deal_matrices(mine, &exchange);
    if (mine->is_store)
        exchange_rows(thread, exchange.bytes);
}

static void access_row(const struct cuemu_site *site, struct move *move, uint64_t address,
                       unsigned index)
{
    if (move->is_store)
        running_write(site, address, move->rows[index], move->tile.row_bytes);
    else
        running_read(site, address, move->rows[index], move->tile.row_bytes);
}

/* A finding about the move's address, with the object filled in; or NULL if it is not new. */
static struct finding *begin_finding(struct thread *thread, const struct tally_key *key,
                                     const struct move *move, const char *name, const char *fault)
{
    if (thread->taint & TAINT_ADDRESS || !findings_is_new(thread, key))
        return NULL;
    struct finding *const finding =
        findings_create(thread, key, "lane %u gives %s %s", lane_of(thread), name, fault);
    const struct access access = {.site = key->site,
                                  .address = move->address,
                                  .size = move->tile.row_bytes,
                                  .kind = move->is_store ? ACCESS_WRITE : ACCESS_READ};
    const struct region *const region = access_region(thread, move->address);
    wording_access(finding, &access, region);
    if (region)
        wording_origin(finding, region);
    return finding;
}

static void report_misaligned_row(struct thread *thread, const struct cuemu_site *site,
                                  const struct move *move, const char *name)
{
    const struct tally_key key = {
        .kind = FINDING_MISALIGNED, .severity = SEVERITY_ERROR, .site = site};
    findings_set_status(thread, LAUNCH_MISALIGNED_ADDRESS);
    struct finding *const finding = begin_finding(thread, &key, move, name, "a misaligned row");
    if (!finding)
        return;
    finding->label = alloc_format(
        "row %u of matrix %u starts %" PRIu64 " bytes past a multiple of 16",
        lane_of(thread) % MATRIX_SIDE, lane_of(thread) / MATRIX_SIDE, move->address % ROW_BYTES);
    finding->hardware = alloc_string("a GPU faults with a misaligned address.");
    finding->hint = alloc_string("each row must start on 16 bytes. Declare the tile __align__(16), "
                                 "and pad its rows by a multiple of 16 bytes, such as 8 halves.");
    findings_submit(thread, &key, finding);
}

static void report_unshared_row(struct thread *thread, const struct cuemu_site *site,
                                const struct move *move, const char *name)
{
    const struct tally_key key = {
        .kind = FINDING_INVALID_POINTER, .severity = SEVERITY_ERROR, .site = site};
    findings_set_status(thread, LAUNCH_ILLEGAL_ADDRESS);
    struct finding *const finding =
        begin_finding(thread, &key, move, name, "a row outside its block's shared memory");
    if (!finding)
        return;
    finding->hardware = alloc_string("a GPU faults, or uses some other address.");
    finding->hint = alloc_format("%s reaches nothing else: stage the tile there.", name);
    findings_submit(thread, &key, finding);
}

/* An address that belongs to nothing is left to the access, which has more to say of it. */
static bool is_usable_row(struct thread *thread, const struct cuemu_site *site,
                          const struct move *move, const char *name)
{
    const struct block *const owner = shared_owner(thread->block, move->address);
    if (owner ? owner != thread->block
              : address_is_local(move->address) || access_region(thread, move->address))
        report_unshared_row(thread, site, move, name);
    else if (move->address % ROW_BYTES)
        report_misaligned_row(thread, site, move, name);
    else
        return true;
    thread->taint |= TAINT_VALUE;
    return false;
}

static void move_matrices(const struct cuemu_site *site, struct move *move,
                          const struct aligned_instruction meetings[2])
{
    struct thread *const thread = schedule_caller(site);
    if (!aligned_meet(thread, site, &meetings[0], move))
        return;
    if (lane_of(thread) < move->tile.lines && is_usable_row(thread, site, move, meetings->name))
        access_row(site, move, move->address, 0);
    aligned_meet(schedule_caller(site), site, &meetings[1], move);
}

static struct tile tile_of_matrices(unsigned count)
{
    return (struct tile){
        .lines = count * MATRIX_SIDE, .line_bytes = ROW_BYTES, .row_bytes = ROW_BYTES};
}

void cuemu_rt_ldmatrix(const struct cuemu_site *site, unsigned count, int transposes,
                       void *registers, const void *row)
{
    static const struct aligned_instruction meetings[] = {{.name = "ldmatrix"},
                                                          {.name = "ldmatrix", .for_warp = deal}};
    struct move move = {.is_transposed = transposes,
                        .fragment = registers,
                        .address = (uintptr_t)row,
                        .tile = tile_of_matrices(count)};
    move_matrices(site, &move, meetings);
}

void cuemu_rt_stmatrix(const struct cuemu_site *site, unsigned count, int transposes,
                       void *registers, void *row)
{
    static const struct aligned_instruction meetings[] = {{.name = "stmatrix", .for_warp = deal},
                                                          {.name = "stmatrix"}};
    struct move move = {.is_store = true,
                        .is_transposed = transposes,
                        .fragment = registers,
                        .address = (uintptr_t)row,
                        .tile = tile_of_matrices(count)};
    move_matrices(site, &move, meetings);
}

static void transpose(struct thread *thread)
{
    void *pairs[WARP_SIZE];
    unsigned char bytes[MATRIX_SIDE * ROW_BYTES];
    struct fragment_piece piece = {.bytes = bytes,
                                   .pitch = ROW_BYTES,
                                   .element_size = sizeof(uint16_t),
                                   .run_bytes = sizeof(uint32_t)};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        pairs[lane] = aligned_operands(lane_thread(thread, lane));
    fragment_move_piece(&piece, pairs, 0, false);
    piece.is_transposed = true;
    fragment_move_piece(&piece, pairs, 0, true);
}

uint32_t cuemu_rt_movmatrix(const struct cuemu_site *site, uint32_t pair)
{
    static const struct aligned_instruction movmatrix = {.name = "movmatrix",
                                                         .for_warp = transpose};
    aligned_meet(schedule_caller(site), site, &movmatrix, &pair);
    return pair;
}

static void check_matrix(struct thread *thread)
{
    const struct move *const mine = aligned_operands(thread);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        const struct move *const other = aligned_operands(lane_thread(thread, lane));
        if (other->address == mine->address && other->stride == mine->stride)
            continue;
        const struct tally_key key = {
            .kind = FINDING_API_MISUSE, .severity = SEVERITY_ERROR, .site = thread->site};
        findings_report(
            thread, &key, "the lanes of a warp give wmma different matrices or strides", NULL,
            "a warp moves one tile: derive its address from the warp's index, not the thread's");
        return;
    }
}

static void check_and_deal(struct thread *thread)
{
    check_matrix(thread);
    deal(thread);
}

static struct move plan_fragment(uint64_t packed_form, enum cuemu_matrix_role role, unsigned stride)
{
    const struct matrix_form form = matrix_unpack_form(packed_form);
    const unsigned bits = matrix_bits(form.a);
    const bool by_columns = form.flags & CUEMU_MATRIX_BY_COLUMNS;
    const unsigned rows = role == CUEMU_MATRIX_B ? form.k : form.m;
    const unsigned columns = role == CUEMU_MATRIX_A ? form.k : form.n;
    const unsigned line_bytes = (by_columns ? rows : columns) * bits / 8;
    const struct fragment_layout layout = fragment_layout_of(&form, role, form.a);
    const bool lines_are_columns =
        role == CUEMU_MATRIX_ACCUMULATOR ? layout.is_turned : role == CUEMU_MATRIX_B;
    return (struct move){.is_transposed = by_columns != lines_are_columns,
                         .tile = {.lines = by_columns ? columns : rows,
                                  .line_bytes = line_bytes,
                                  .row_bytes = line_bytes < ROW_BYTES ? line_bytes : ROW_BYTES,
                                  .stride_bytes = form.flags & CUEMU_MATRIX_PACKED
                                                      ? line_bytes
                                                      : (uint64_t)stride * bits / 8},
                         .layout = layout,
                         .element_size = (bits + 7) / 8,
                         .stride = stride};
}

static bool move_fragment(const struct cuemu_site *site, struct move *move,
                          const struct aligned_instruction meetings[2])
{
    const struct tile *const tile = &move->tile;
    if (!aligned_meet(schedule_caller(site), site, &meetings[0], move))
        return false;
    if (move->address % ROW_BYTES ||
        (tile->stride_bytes % ROW_BYTES && tile->stride_bytes != tile->line_bytes))
        running_report(site, FINDING_MISALIGNED, SEVERITY_ERROR, LAUNCH_MISALIGNED_ADDRESS,
                       "a wmma matrix has rows or columns that do not start on 16 bytes",
                       "align the matrix to 32 bytes, and make its stride a multiple of 16 bytes");
    for (unsigned row = cuemu_rt_running.lane; row < row_count(tile); row += WARP_SIZE) {
        const unsigned at = row * tile->row_bytes;
        access_row(site, move,
                   move->address + at / tile->line_bytes * tile->stride_bytes +
                       at % tile->line_bytes,
                   row / WARP_SIZE);
    }
    return aligned_meet(schedule_caller(site), site, &meetings[1], move);
}

/* An operand in half always has 16 elements, and repeats its own to fill them. */
static void repeat_halves(const struct fragment_layout *layout, unsigned char *fragment)
{
    const size_t size = (size_t)layout->height * layout->width * layout->run_bytes;
    for (size_t at = size; at < 16 * sizeof(uint16_t); at += size)
        memcpy(fragment + at, fragment, size);
}

void cuemu_rt_load_fragment(const struct cuemu_site *site, uint64_t form, int role, void *fragment,
                            const void *matrix, unsigned stride)
{
    static const struct aligned_instruction meetings[] = {
        {.name = "wmma load", .for_warp = check_matrix}, {.name = "wmma load", .for_warp = deal}};
    struct move move = plan_fragment(form, role, stride);
    move.fragment = fragment;
    move.address = (uintptr_t)matrix;
    if (move_fragment(site, &move, meetings) && role != CUEMU_MATRIX_ACCUMULATOR &&
        matrix_unpack_form(form).a == CUEMU_MATRIX_f16)
        repeat_halves(&move.layout, fragment);
}

void cuemu_rt_store_fragment(const struct cuemu_site *site, uint64_t form, void *fragment,
                             void *matrix, unsigned stride)
{
    static const struct aligned_instruction meetings[] = {
        {.name = "wmma store", .for_warp = check_and_deal}, {.name = "wmma store"}};
    struct move move = plan_fragment(form, CUEMU_MATRIX_ACCUMULATOR, stride);
    move.is_store = true;
    move.fragment = fragment;
    move.address = (uintptr_t)matrix;
    move_fragment(site, &move, meetings);
}
