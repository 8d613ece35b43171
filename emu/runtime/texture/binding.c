#include "runtime/texture/binding.h"

#include "base/alloc.h"
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/handle.h"
#include "runtime/state/program.h"
#include "runtime/state/symbol_table.h"
#include "runtime/texture/object.h"
#include "runtime/work/observer.h"

static struct binding {
    const struct textureReference *reference;
    cudaTextureObject_t object;
} * bindings;
static size_t binding_count;

static struct cudaTextureDesc sampling_of(const struct textureReference *reference)
{
    const enum cudaTextureAddressMode *const modes = reference->addressMode;
    return (struct cudaTextureDesc){.addressMode = {modes[0], modes[1], modes[2]},
                                    .filterMode = reference->filterMode,
                                    .readMode = reference->cuemu_read_mode,
                                    .normalizedCoords = reference->normalized};
}

/* A program may change a reference's modes after binding it. */
static void update_sampling(struct task *task)
{
    (void)task;
    for (size_t i = 0; i < binding_count; i++) {
        struct texture *const texture =
            handle_peek(HANDLE_TEXTURE, address_pointer(bindings[i].object));
        if (texture)
            texture->sampling = sampling_of(bindings[i].reference);
    }
}

static void forget_bindings(void)
{
    binding_count = 0;
}

SUBSCRIBE(work_observer, .before_kernel = update_sampling, .before_reset = forget_bindings);

static const struct cuemu_variable *variable_of(const void *symbol)
{
    const struct cuemu_variable *const variable = symbol_table_variable(symbol);
    if (!variable || variable->size == sizeof(struct textureReference))
        return variable;
    call_misuse(cudaErrorInvalidTexture, NULL, "is given '%s', which is not a texture reference",
                variable->name);
    return NULL;
}

cudaError_t binding_set_object(const struct textureReference *reference, cudaTextureObject_t object)
{
    const struct cuemu_variable *const variable = variable_of(reference);
    if (!variable)
        return cudaErrorInvalidTexture;
    struct binding *binding = NULL;
    for (size_t i = 0; i < binding_count; i++)
        if (bindings[i].reference == reference)
            binding = &bindings[i];
    if (!binding)
        binding = APPEND(bindings, binding_count);
    else if (binding->object)
        handle_destroy(HANDLE_TEXTURE, address_pointer(binding->object));
    *binding = (struct binding){reference, object};
    region_write(memory_variable(program_device()->memory, variable),
                 offsetof(struct textureReference, cuemu_object), &object, sizeof object);
    return cudaSuccess;
}

cudaError_t binding_bind(const struct textureReference *reference,
                         const struct cudaResourceDesc *resource)
{
    if (!variable_of(reference))
        return cudaErrorInvalidTexture;
    const struct cudaTextureDesc sampling = sampling_of(reference);
    cudaTextureObject_t object = 0;
    return texture_object_create(&object, resource, &sampling)
               ?: binding_set_object(reference, object);
}

/* The texture starts at the aligned address below the pointer, and fetches must add the offset. */
static cudaError_t align_down(size_t *offset, const void *pointer, size_t *excess)
{
    *excess = allocation_find(pointer) ? (uintptr_t)pointer % TEXTURE_ALIGNMENT : 0;
    if (offset)
        *offset = *excess;
    if (offset || *excess == 0)
        return cudaSuccess;
    return call_misuse(cudaErrorInvalidValue,
                       "pass the address of a size_t, and add that many bytes to each fetch",
                       "is given a pointer %zu bytes past a texture's alignment, and nowhere to "
                       "return that offset",
                       *excess);
}

cudaError_t binding_bind_linear(size_t *offset, const struct textureReference *reference,
                                const void *pointer, const struct cudaChannelFormatDesc *format,
                                size_t size)
{
    size_t excess = 0;
    const cudaError_t status = align_down(offset, pointer, &excess);
    const struct region *const region = allocation_find(pointer);
    if (size == UINT32_MAX && region && region_contains(region, (uintptr_t)pointer, 0))
        size = region->base + region->size - (uintptr_t)pointer;
    const struct cudaResourceDesc resource = {
        .resType = cudaResourceTypeLinear,
        .res.linear = {address_pointer((uintptr_t)pointer - excess), *format, size + excess}};
    return status ?: binding_bind(reference, &resource);
}

cudaError_t binding_bind_2d(size_t *offset, const struct textureReference *reference,
                            const void *pointer, const struct cudaChannelFormatDesc *format,
                            struct cudaPitchedPtr rows)
{
    size_t excess = 0;
    struct image image;
    const cudaError_t status =
        texture_array_set_format(&image, format) ?: align_down(offset, pointer, &excess);
    if (status != cudaSuccess)
        return status;
    const struct cudaResourceDesc resource = {
        .resType = cudaResourceTypePitch2D,
        .res.pitch2D = {address_pointer((uintptr_t)pointer - excess), *format,
                        rows.xsize + excess / image.texel_bytes, rows.ysize, rows.pitch}};
    return binding_bind(reference, &resource);
}

cudaError_t binding_find_reference(const struct textureReference **reference, const void *symbol)
{
    const struct cuemu_variable *const variable = variable_of(symbol);
    return variable ? GIVE(reference, symbol_table_host_copy(variable)) : cudaErrorInvalidTexture;
}
