/* object.h - texture and surface objects, as the host makes them. fetch.c reads through them. */
#ifndef CUEMU_RUNTIME_TEXTURE_OBJECT_H
#define CUEMU_RUNTIME_TEXTURE_OBJECT_H

#include "runtime/state/handle.h"
#include "runtime/texture/array.h"

/* The object of a HANDLE_TEXTURE or a HANDLE_SURFACE. */
struct texture {
    struct image image;
    struct cudaResourceDesc resource;
    struct cudaTextureDesc sampling;
};

cudaError_t texture_object_create(cudaTextureObject_t *object,
                                  const struct cudaResourceDesc *resource,
                                  const struct cudaTextureDesc *sampling);

/* Whether fetches give floats, whatever the texels are. */
bool texture_object_gives_floats(const struct texture *texture);

cudaError_t texture_object_create_surface(cudaSurfaceObject_t *object,
                                          const struct cudaResourceDesc *resource);
cudaError_t texture_object_destroy(enum handle_kind kind, uint64_t object);

/* Gives the resource, or if that is NULL the sampling. */
cudaError_t texture_object_get_desc(enum handle_kind kind, uint64_t object,
                                    struct cudaResourceDesc *resource,
                                    struct cudaTextureDesc *sampling);

#endif
