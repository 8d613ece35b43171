/* prepare.c - finding a launch's kernel, and converting its arguments to the kernel's types. */
#include "api/state.h"

#include "base/alloc.h"
#include "symbols/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool find_kernel(struct cuemu *gpu, const char *name, struct prepared *prepared)
{
    struct text reasons = {0};
    text_add(&reasons, gpu->linked_error.message);
    size_t matches = 0;
    for (size_t i = 0; i < gpu->library_count; i++) {
        struct error why;
        const struct kernel *const kernel = library_find_kernel(gpu->libraries[i], name, &why);
        if (kernel) {
            prepared->library = gpu->libraries[i];
            prepared->config.kernel = kernel;
            matches++;
        } else {
            text_addf(&reasons, "%s%s", reasons.length ? "\n" : "", why.message);
        }
    }
    const bool is_clear = matches == 1 && (name || gpu->library_count == 1);
    if (matches && !is_clear)
        error_set(&gpu->error, "several libraries have a kernel%s%s",
                  name ? " named " : ": name one", name ? name : "");
    else if (!matches)
        error_set(&gpu->error, "%s",
                  reasons.length ? reasons.data : "no kernel library is loaded or linked in");
    text_free(&reasons);
    return is_clear;
}

static bool is_integer(struct cuemu_value value)
{
    return value.kind == CUEMU_VALUE_SIGNED || value.kind == CUEMU_VALUE_UNSIGNED;
}

static bool convert_integer(struct cuemu_value value, const struct type *type, void *to,
                            struct error *error)
{
    if (!is_integer(value))
        return FAIL(error, "takes an integer");
    memcpy(to, &value.integer, type->size);
    const bool is_negative = value.kind == CUEMU_VALUE_SIGNED && (int64_t)value.integer < 0;
    const bool became_negative = type->is_signed && (int64_t)value.integer < 0;
    if (value_to_integer(type, to) == value.integer && is_negative == became_negative &&
        (type->kind != TYPE_BOOL || value.integer <= 1))
        return true;
    return FAIL(error, "cannot hold %s%" PRIu64, is_negative ? "-" : "",
                is_negative ? -value.integer : value.integer);
}

static bool convert_real(struct cuemu_value value, const struct type *type, void *to,
                         struct error *error)
{
    if (value.kind == CUEMU_VALUE_SIGNED)
        value.real = (double)(int64_t)value.integer;
    else if (value.kind == CUEMU_VALUE_UNSIGNED)
        value.real = (double)value.integer;
    else if (value.kind != CUEMU_VALUE_REAL)
        return FAIL(error, "takes a number");
    value_from_double(type, value.real, to);
    return !isfinite(value.real) || isfinite(value_to_double(type, to)) ||
           FAIL(error, "cannot hold %g", value.real);
}

/* With no debug information, only the size can be checked. */
static const struct type *type_like(struct cuemu_value value, uint32_t size)
{
    static const char *const integers[2][9] = {
        {[1] = "uint8_t", [2] = "uint16_t", [4] = "uint32_t", [8] = "uint64_t"},
        {[1] = "int8_t", [2] = "int16_t", [4] = "int32_t", [8] = "int64_t"}};
    if (size != value.size && !(value.kind == CUEMU_VALUE_POINTER && size == sizeof(void *)))
        return type_builtin("void");
    if (value.kind == CUEMU_VALUE_POINTER)
        return type_pointer_to(type_builtin("void"));
    if (value.kind == CUEMU_VALUE_REAL)
        return type_builtin(size == sizeof(float) ? "float" : "double");
    const char *const name = size <= 8 ? integers[value.kind == CUEMU_VALUE_SIGNED][size] : NULL;
    return type_builtin(name ? name : "void");
}

/* PTX's types say little, so that the value decides what it can. */
static const struct type *type_for_ptx(struct cuemu_value value, const struct type *type)
{
    const uint32_t size = (uint32_t)type->size;
    const bool is_half = type->name[1] == 'f' && size == 2;
    const bool takes_float = type->name[1] == 'b' && size >= sizeof(float);
    if (is_half)
        return type_builtin("half");
    if (type->kind == TYPE_FLOAT || (value.kind == CUEMU_VALUE_REAL && !takes_float) ||
        (value.kind == CUEMU_VALUE_POINTER && size != sizeof(void *)) ||
        value.kind == CUEMU_VALUE_BYTES)
        return type;
    value.size = size;
    if (is_integer(value) && (int64_t)value.integer >= 0)
        value.kind = type->is_signed ? CUEMU_VALUE_SIGNED : CUEMU_VALUE_UNSIGNED;
    return type_like(value, size);
}

static bool convert(struct cuemu_value value, const struct type *type, uint32_t size, void *to,
                    struct error *error)
{
    if (value.kind == CUEMU_VALUE_BYTES) {
        if (value.size != size)
            return FAIL(error, "takes %u bytes, not %zu", size, value.size);
        memcpy(to, (const void *)value.pointer, size);
        return true;
    }
    switch (type->kind) {
    case TYPE_POINTER:
    case TYPE_REFERENCE:
        memcpy(to, &value.pointer, sizeof value.pointer);
        return value.kind == CUEMU_VALUE_POINTER || (is_integer(value) && !value.integer) ||
               FAIL(error, "takes a device pointer");
    case TYPE_BOOL:
    case TYPE_INTEGER:
    case TYPE_ENUM:
        return convert_integer(value, type, to, error);
    case TYPE_FLOAT:
    case TYPE_NARROW:
        return convert_real(value, type, to, error);
    default:
        return FAIL(error, "takes %u bytes: pass a variable of its type as CUEMU_STRUCT(variable)",
                    size);
    }
}

/* Reports then speak of a buffer as the kernel does. */
static void name_buffer(struct cuemu *gpu, struct cuemu_value value, const char *name,
                        const struct type *type)
{
    struct region *const region = type->kind == TYPE_POINTER && value.pointer
                                      ? memory_find(gpu->device->memory, (uintptr_t)value.pointer)
                                      : NULL;
    if (!region || region->kind != REGION_BUFFER || region->base != (uintptr_t)value.pointer)
        return;
    const char *const element = type->target->name;
    region->name = name && *name ? intern(name) : NULL;
    region->element_size = (uint32_t)type->target->size;
    region->element_type =
        region->element_size ? intern(element + (strncmp(element, "const ", 6) ? 0 : 6)) : NULL;
}

static struct xyz extent(const unsigned size[3])
{
    return (struct xyz){size[0], size[1] ? size[1] : 1, size[2] ? size[2] : 1};
}

static bool convert_all(struct cuemu *gpu, const struct cuemu_launch *launch,
                        struct prepared *prepared)
{
    const struct kernel *const kernel = prepared->config.kernel;
    unsigned count = 0;
    while (count < CUEMU_MAX_ARGS && launch->args[count].kind != CUEMU_VALUE_NONE)
        count++;
    if (count != kernel->info->parameter_count)
        return FAIL(&gpu->error, "%s takes %u argument%s, but the launch has %u",
                    type_kernel_signature(kernel), kernel->info->parameter_count,
                    text_plural(kernel->info->parameter_count), count);
    prepared->config.args = prepared->args = alloc_zeroed(count + 1, sizeof(void *));
    for (unsigned i = 0; i < count; i++) {
        const struct cuemu_parameter *const parameter = &kernel->info->parameters[i];
        const struct type *type = type_of_parameter(kernel, i);
        type = type ? type : type_like(launch->args[i], parameter->size);
        type = type_is_ptx(type) ? type_for_ptx(launch->args[i], type) : type;
        prepared->types[i] = type;
        prepared->args[i] = alloc_zeroed(1, parameter->size);
        struct error why;
        if (!convert(launch->args[i], type, parameter->size, prepared->args[i], &why))
            return FAIL(&gpu->error, "argument %u of %s %s", i + 1, type_kernel_signature(kernel),
                        why.message);
        name_buffer(gpu, launch->args[i], parameter->name, type);
    }
    return true;
}

bool api_prepare(struct cuemu *gpu, const struct cuemu_launch *launch, struct prepared *prepared)
{
    *prepared = (struct prepared){
        .config = {.grid = extent(launch->grid),
                   .block = extent(launch->block),
                   .cluster = launch->cluster[0] ? extent(launch->cluster) : (struct xyz){0},
                   .allows_large_clusters = true,
                   .shared_bytes = launch->shared_bytes,
                   .shared_opt_in_bytes = launch->shared_opt_in ? launch->shared_bytes : 0,
                   .cooperative = launch->cooperative}};
    if (find_kernel(gpu, launch->kernel, prepared) && convert_all(gpu, launch, prepared))
        return true;
    api_release_prepared(prepared);
    return false;
}

void api_release_prepared(struct prepared *prepared)
{
    for (size_t i = 0; prepared->args && prepared->args[i]; i++)
        free(prepared->args[i]);
    free(prepared->args);
    *prepared = (struct prepared){0};
}
