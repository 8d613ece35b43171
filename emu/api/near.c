/* near.c - holding a buffer against expected numbers. */
#include "api/state.h"

#include "report/render.h"
#include "symbols/value.h"

#include <inttypes.h>
#include <math.h>

enum { WRONG_LISTED = 5 };

void api_add_element(struct text *out, const struct region *region, uint64_t index)
{
    render_safe(out, region->name ? region->name : "buffer");
    text_addf(out, "[%" PRIu64 "]", index);
}

void api_add_writer(struct text *out, const struct cuemu *gpu, uint64_t address)
{
    struct writer writer;
    if (!device_last_writer(gpu->device, address, &writer))
        return;
    text_add(out, "\n    written at ");
    render_place(out, writer.place);
    text_addf(out, " by block (%u,%u,%u), thread (%u,%u,%u)", writer.block.x, writer.block.y,
              writer.block.z, writer.thread.x, writer.thread.y, writer.thread.z);
}

static bool describe(struct cuemu_value model, struct type *type)
{
    *type = (struct type){.kind = model.kind == CUEMU_VALUE_REAL ? TYPE_FLOAT : TYPE_INTEGER,
                          .name = "number",
                          .size = model.size,
                          .is_signed = model.kind == CUEMU_VALUE_SIGNED};
    if (model.kind == CUEMU_VALUE_REAL)
        return model.size == sizeof(float) || model.size == sizeof(double);
    return (model.kind == CUEMU_VALUE_SIGNED || model.kind == CUEMU_VALUE_UNSIGNED) &&
           model.size >= 1 && model.size <= sizeof(uint64_t);
}

/* Large integers that differ can be equal as doubles, so their distance is taken first. */
static double distance(const struct type *type, const void *actual, const void *expected)
{
    if (type->kind == TYPE_INTEGER) {
        const uint64_t a = value_to_integer(type, actual), b = value_to_integer(type, expected);
        return (double)((type->is_signed ? (int64_t)a > (int64_t)b : a > b) ? a - b : b - a);
    }
    const double a = value_to_double(type, actual), b = value_to_double(type, expected);
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isfinite(a) && isfinite(b) ? fabs(a - b) : INFINITY;
}

struct mismatches {
    struct text lines;
    size_t count;
    double largest;
};

static void note_mismatch(struct mismatches *wrong, const struct cuemu *gpu,
                          const struct region *region, uint64_t offset, const struct type *type,
                          const void *expected)
{
    if (++wrong->count > WRONG_LISTED)
        return;
    text_add(&wrong->lines, "\n  ");
    api_add_element(&wrong->lines, region, offset / type->size);
    text_add(&wrong->lines, " = ");
    if (region_count_written(region, offset, type->size) == type->size)
        value_format(&wrong->lines, type, region->host + offset, NULL, NULL);
    else
        text_add(&wrong->lines, "<never written>");
    text_add(&wrong->lines, ", expected ");
    value_format(&wrong->lines, type, expected, NULL, NULL);
    if (wrong->count == 1)
        api_add_writer(&wrong->lines, gpu, region->base + offset);
}

bool cuemu_near(struct cuemu *gpu, const void *device, const void *expected, size_t count,
                struct cuemu_value type, double rtol, double atol)
{
    struct type number;
    if (!describe(type, &number) || count > SIZE_MAX / number.size)
        return FAIL(&gpu->error, "only arrays of integers, floats and doubles can be compared");
    if (count && (!expected || memory_is_device_address((uintptr_t)expected)))
        return FAIL(&gpu->error, "the expected numbers must be in host memory");
    const struct region *const region = api_region(gpu, device, count * number.size);
    if (!region)
        return false;
    struct mismatches wrong = {0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t offset = (uintptr_t)device - region->base + i * number.size;
        const void *const wanted = (const char *)expected + i * number.size;
        const double apart = region_count_written(region, offset, number.size) == number.size
                                 ? distance(&number, region->host + offset, wanted)
                                 : INFINITY;
        if (apart == 0 ||
            (isfinite(apart) && apart <= atol + rtol * fabs(value_to_double(&number, wanted))))
            continue;
        wrong.largest = fmax(wrong.largest, apart);
        note_mismatch(&wrong, gpu, region, offset, &number, wanted);
    }
    if (wrong.count && isfinite(wrong.largest))
        text_addf(&wrong.lines, "\nthe largest difference is %.9g", wrong.largest);
    if (wrong.count)
        error_set(&gpu->error, "%zu of %zu elements differ:%s", wrong.count, count,
                  wrong.lines.data);
    text_free(&wrong.lines);
    return wrong.count == 0;
}
