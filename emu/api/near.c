/* near.c - holding a buffer against expected numbers. */
#include "api/state.h"

#include "data/compare.h"
#include "report/render.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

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
    text_addf(out, " by block " XYZ_FORMAT ", thread " XYZ_FORMAT, XYZ_ARGUMENTS(writer.block),
              XYZ_ARGUMENTS(writer.thread));
}

static bool find_scalar(struct cuemu_value model, enum scalar *scalar)
{
    *scalar = model.size == sizeof(float) ? SCALAR_F32 : SCALAR_F64;
    if (model.kind == CUEMU_VALUE_REAL)
        return model.size == scalar_size(*scalar);
    return (model.kind == CUEMU_VALUE_SIGNED || model.kind == CUEMU_VALUE_UNSIGNED) &&
           scalar_integer(model.size, model.kind == CUEMU_VALUE_SIGNED, scalar);
}

/* A number counts as written only if all of its bytes were. */
static bool mark_written(struct array *array, const struct region *region, uint64_t offset,
                         struct error *error)
{
    const size_t size = array->layout.size, total = array_size(array);
    if (region_count_written(region, offset, total) == total)
        return true;
    if (!array_forget(array, error))
        return false;
    for (size_t at = 0; at < total; at += size)
        if (region_count_written(region, offset + at, size) == size)
            array_mark_written(array, at, size);
    return true;
}

static bool check_near(struct cuemu *gpu, const struct region *region, const struct array *actual,
                       const struct array *expected, const struct tolerance *tolerance)
{
    struct comparison found;
    if (compare_arrays(actual, expected, tolerance, UNWRITTEN_DIFFERS, &found))
        return true;
    const struct field *const number = actual->layout.fields;
    struct text lines = {0};
    for (size_t i = 0; i < found.first_count && i < WRONG_LISTED; i++) {
        const size_t index = found.first[i].index;
        const uint64_t offset = array_element(actual, index) - region->host;
        text_add(&lines, "\n  ");
        api_add_element(&lines, region, offset / actual->layout.size);
        text_add(&lines, " = ");
        if (array_is_written(actual, index, number))
            array_format_field(actual, index, number, &lines);
        else
            text_add(&lines, "<never written>");
        text_add(&lines, ", expected ");
        array_format_field(expected, index, number, &lines);
        if (i == 0)
            api_add_writer(&lines, gpu, region->base + offset);
    }
    if (isfinite(found.needed.atol))
        text_addf(&lines, "\nthe largest difference is %.9g", found.largest_wrong);
    error_set(&gpu->error, "%zu of %zu elements differ:%s", found.wrong_count, actual->count,
              lines.data);
    text_free(&lines);
    return false;
}

bool cuemu_near(struct cuemu *gpu, const void *device, const void *expected, size_t count,
                struct cuemu_value type, double rtol, double atol)
{
    struct field number = {.name = ""};
    if (!find_scalar(type, &number.scalar) || count > SIZE_MAX / type.size)
        return FAIL(&gpu->error, "only arrays of integers, floats and doubles can be compared");
    if (count && (!expected || memory_is_device_address((uintptr_t)expected)))
        return FAIL(&gpu->error, "the expected numbers must be in host memory");
    const struct region *const region = api_region(gpu, device, count * type.size);
    if (!region)
        return false;
    const uint64_t offset = (uintptr_t)device - region->base;
    const struct layout layout = {.size = type.size, .fields = &number, .field_count = 1};
    const struct array wanted = {.layout = layout, .count = count, .bytes = (void *)expected};
    struct array actual = {.layout = layout, .count = count, .bytes = region->host + offset};
    const bool is_near =
        mark_written(&actual, region, offset, &gpu->error) &&
        check_near(gpu, region, &actual, &wanted, &(struct tolerance){.rtol = rtol, .atol = atol});
    free(actual.written);
    return is_near;
}
