/* texture.c - arrays, texture and surface objects, and texture references. */
#include "memory/address.h"
#include "runtime/state/program.h"
#include "runtime/texture/binding.h"
#include "runtime/texture/object.h"
#include "runtime/work/capture.h"

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags)
{
    return API(texture_array_create(array, format, make_cudaExtent(width, height, 0), flags));
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags)
{
    return API(texture_array_create(array, format, extent, flags));
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
    return API(array ? capture_check_unsafe() ?: queue_synchronize()
        ?: handle_destroy(HANDLE_ARRAY, array) : cudaSuccess);
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array)
{
    return API(NEED(format) ?: texture_array_get_info(array, format, NULL, NULL));
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array)
{
    return API(texture_array_get_info(array, format, extent, flags));
}

static cudaError_t create_texture(cudaTextureObject_t *object,
                                  const struct cudaResourceDesc *resource,
                                  const struct cudaTextureDesc *sampling,
                                  const struct cudaResourceViewDesc *view)
{
    if (view)
        program_refuse("resource views are not supported");
    if (resource && !sampling)
        return call_misuse(HANDLE_ERROR, NULL, "is given a null pointer for 'sampling'");
    return NEED(resource) ?: texture_object_create(object, resource, sampling);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view)
{
    return API(create_texture(object, resource, sampling, view));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object)
{
    return API(texture_object_destroy(HANDLE_TEXTURE, object));
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaTextureObject_t object)
{
    return API(NEED(resource) ?: texture_object_get_desc(HANDLE_TEXTURE, object, resource, NULL));
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *sampling,
                                            cudaTextureObject_t object)
{
    return API(texture_object_get_desc(HANDLE_TEXTURE, object, NULL, sampling));
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object,
                                    const struct cudaResourceDesc *resource)
{
    return API(NEED(resource) ?: texture_object_create_surface(object, resource));
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaSurfaceObject_t object)
{
    return API(NEED(resource) ?: texture_object_get_desc(HANDLE_SURFACE, object, resource, NULL));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object)
{
    return API(texture_object_destroy(HANDLE_SURFACE, object));
}

cudaError_t cudaBindTexture(size_t *offset, const struct textureReference *reference,
                            const void *pointer, const struct cudaChannelFormatDesc *format,
                            size_t size)
{
    return API(NEED(format) ?: binding_bind_linear(offset, reference, pointer, format, size));
}

cudaError_t cudaBindTexture2D(size_t *offset, const struct textureReference *reference,
                              const void *pointer, const struct cudaChannelFormatDesc *format,
                              size_t width, size_t height, size_t pitch)
{
    return API(binding_bind_2d(offset, reference, pointer, format,
                               make_cudaPitchedPtr(NULL, pitch, width, height)));
}

/* The array knows its own format. */
cudaError_t cudaBindTextureToArray(const struct textureReference *reference,
                                   cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format)
{
    (void)format;
    const struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray,
                                              .res.array.array = address_pointer((uintptr_t)array)};
    return API(binding_bind(reference, &resource));
}

cudaError_t cudaUnbindTexture(const struct textureReference *reference)
{
    return API(binding_set_object(reference, 0));
}

cudaError_t cudaGetTextureReference(const struct textureReference **reference, const void *symbol)
{
    return API(binding_find_reference(reference, symbol));
}
