#include "device/descriptor.h"

#include "base/alloc.h"
#include "base/text.h"
#include "check/shared.h"
#include "check/uninitialized.h"
#include "check/wording.h"
#include "core/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROW_BYTES = 16,
    ROW_COUNT = 1 << 14, /* that a descriptor can name */
    SWIZZLE_SHIFT = 7,
    WORD_BITS = 64,
};

/* In bytes. */
struct fields {
    uint32_t start, leading, stride;
    uint32_t width; /* of the swizzle, or of a row if there is none */
    uint32_t base;  /* the 128-byte line at which the swizzle's pattern starts */
};

static struct fields fields_of(uint64_t descriptor)
{
    static const uint32_t widths[] = {ROW_BYTES, 128, 64, 32};
    return (struct fields){.start = descriptor % ROW_COUNT * ROW_BYTES,
                           .leading = (descriptor >> 16) % ROW_COUNT * ROW_BYTES,
                           .stride = (descriptor >> 32) % ROW_COUNT * ROW_BYTES,
                           .base = descriptor >> 49 & 7,
                           .width = widths[descriptor >> 62]};
}

char *descriptor_text(uint64_t descriptor)
{
    const struct fields fields = fields_of(descriptor);
    struct text text = {0};
    text_addf(&text, "start 0x%x, leading offset %u, stride %u, ", fields.start, fields.leading,
              fields.stride);
    if (fields.width == ROW_BYTES)
        text_add(&text, "no swizzle");
    else
        text_addf(&text, "%u-byte swizzle, base offset %u", fields.width, fields.base);
    return text_take(&text);
}

/* Where the first or the second half of a strip along k begins. It has eight rows, `width` apart.
 * They are its lines, or if it is transposed its values of k. */
static uint32_t half_offset(const struct fields *fields, bool is_transposed, unsigned strip,
                            unsigned half)
{
    if (fields->width == ROW_BYTES)
        return strip * fields->stride + half * fields->leading;
    if (!is_transposed)
        return strip * fields->stride + half * ROW_BYTES;
    const uint32_t across = strip * ROW_BYTES;
    return across / fields->width * fields->leading + across % fields->width +
           half * fields->stride;
}

/* As offsets from `origin` in the block's shared memory. */
static void find_rows(struct shared_operand *operand, uint32_t origin)
{
    const struct fields fields = fields_of(operand->descriptor);
    uint32_t *row = operand->rows;
    for (unsigned i = 0; i < 2 * operand->strip_count; i++) {
        const uint32_t first = fields.start + half_offset(&fields, operand->is_transposed,
                                                          operand->first_strip + i / 2, i % 2);
        for (unsigned line = 0; line < MATRIX_SIDE; line++) {
            const uint32_t at = (first + line * fields.width) % (ROW_COUNT * ROW_BYTES);
            const uint32_t pattern = ((at >> SWIZZLE_SHIFT) - fields.base) * ROW_BYTES;
            *row++ = (at ^ (pattern & (fields.width - 1))) - origin;
        }
    }
}

static void report_outside(const struct async_operation *operation,
                           const struct shared_operand *operand, const struct region *region,
                           int32_t offset)
{
    struct thread *const thread = operation->thread;
    const struct tally_key key = {.kind = FINDING_OUT_OF_BOUNDS,
                                  .severity = SEVERITY_ERROR,
                                  .site = operation->access.site,
                                  .region = region,
                                  .access = ACCESS_READ};
    thread->taint |= TAINT_VALUE;
    if (!findings_is_new(thread, &key))
        return;
    char *const object =
        region ? wording_object(region) : alloc_string("the block's shared memory");
    char *const fields = descriptor_text(operand->descriptor);
    struct finding *const finding = findings_create(
        thread, &key, "wgmma's descriptor of %c leads outside %s", operand->name, object);
    if (region) {
        const struct access access = {.site = key.site,
                                      .address = region->base + (uint64_t)offset,
                                      .size = ROW_BYTES,
                                      .kind = ACCESS_READ};
        wording_access(finding, &access, region);
        wording_origin(finding, region);
        free(finding->label);
        finding->label = alloc_format("it reads bytes %d..%d of %" PRIu64, offset,
                                      offset + ROW_BYTES - 1, region->size);
    }
    finding_note(finding, "the descriptor has %s.", fields);
    finding->hardware = alloc_string("a GPU multiplies whatever lies there, or faults.");
    finding->hint = alloc_string(
        "the address and both offsets go in as bytes >> 4, of a tile aligned to 16 bytes or to its "
        "swizzle's pattern. Check those, that the offsets are not swapped, and the shape's n.");
    free(fields);
    free(object);
    findings_submit(thread, &key, finding);
}

static void take_run(struct async_operation *operation, uint64_t address, uint64_t size)
{
    struct target target;
    if (async_read(operation, address, size, &target))
        uninitialized_check_load(operation->thread, &operation->access, &target);
}

/* Rows that touch are taken as one run. `origin` is the address of their offset 0. */
static void take_rows(struct async_operation *operation, const uint32_t *rows, unsigned count,
                      uint64_t origin)
{
    uint64_t used[ROW_COUNT / WORD_BITS] = {0};
    const uint64_t first_row = origin + rows[0] % ROW_BYTES;
    for (unsigned i = 0; i < count; i++)
        used[rows[i] / ROW_BYTES / WORD_BITS] |= (uint64_t)1 << rows[i] / ROW_BYTES % WORD_BITS;
    for (size_t word = 0; word < COUNT_OF(used); word++)
        for (uint64_t rest = used[word]; rest;) {
            const uint64_t after = rest + (rest & -rest);
            const unsigned first = (unsigned)__builtin_ctzll(rest);
            const unsigned end = after ? (unsigned)__builtin_ctzll(after) : WORD_BITS;
            take_run(operation, first_row + (word * WORD_BITS + first) * ROW_BYTES,
                     (uint64_t)(end - first) * ROW_BYTES);
            rest &= after;
        }
}

void descriptor_take(struct async_operation *operation, struct shared_operand *operand)
{
    const struct block *const block = operation->thread->block;
    const uint32_t start = fields_of(operand->descriptor).start;
    const uint64_t address = shared_at_offset(block, start);
    const struct view *const view = shared_view(block, address);
    const unsigned count = operand->strip_count * DESCRIPTOR_ROWS_PER_STRIP;
    operand->variable = NULL;
    if (!view) {
        report_outside(operation, operand, NULL, 0);
        return;
    }
    find_rows(operand, start - (uint32_t)(address - view->region->base));
    for (unsigned i = 0; i < count; i++)
        if ((uint64_t)operand->rows[i] + ROW_BYTES > view->size) {
            report_outside(operation, operand, view->region, (int32_t)operand->rows[i]);
            return;
        }
    take_rows(operation, operand->rows, count, view->region->base);
    operand->variable = view->host;
}

static void read_lines(const unsigned char *variable, const uint32_t *rows,
                       struct matrix_strip *strip)
{
    enum { WORDS = ROW_BYTES / sizeof(uint32_t) };
    for (size_t row = 0; row < DESCRIPTOR_ROWS_PER_STRIP; row++)
#pragma GCC unroll 4
        for (size_t word = 0; word < WORDS; word++)
            memcpy(&strip->words[row / MATRIX_SIDE * WORDS + word][row % MATRIX_SIDE],
                   variable + rows[row] + word * sizeof(uint32_t), sizeof(uint32_t));
}

/* Only elements of 16 bits can be transposed. */
static void read_depths(const unsigned char *variable, const uint32_t *rows,
                        struct matrix_strip *strip)
{
    for (size_t k = 0; k < DESCRIPTOR_ROWS_PER_STRIP; k += 2) {
        uint16_t pair[2][MATRIX_SIDE];
        memcpy(pair[0], variable + rows[k], ROW_BYTES);
        memcpy(pair[1], variable + rows[k + 1], ROW_BYTES);
        for (size_t line = 0; line < MATRIX_SIDE; line++)
            strip->words[k / 2][line] = pair[0][line] | (uint32_t)pair[1][line] << 16;
    }
}

void descriptor_read_strip(const struct shared_operand *operand, unsigned index,
                           struct matrix_strip *strip)
{
    const uint32_t *const rows = &operand->rows[(size_t)index * DESCRIPTOR_ROWS_PER_STRIP];
    if (!operand->variable)
        memset(strip->words, 0, (size_t)DESCRIPTOR_ROWS_PER_STRIP * ROW_BYTES);
    else if (operand->is_transposed)
        read_depths(operand->variable, rows, strip);
    else
        read_lines(operand->variable, rows, strip);
}
