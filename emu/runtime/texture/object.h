/* object.h - texture and surface objects, as the host makes them. sample.c reads through them. */
#ifndef CUEMU_RUNTIME_TEXTURE_OBJECT_H
#define CUEMU_RUNTIME_TEXTURE_OBJECT_H

#include "runtime/texture/array.h"

/* The object of a HANDLE_TEXTURE or a HANDLE_SURFACE. */
struct texture {
    struct image image;
    struct cudaResourceDesc resource;
    struct cudaTextureDesc sampling;
};

cudaError_t texture_create(cudaTextureObject_t *object, const struct cudaResourceDesc *resource,
                           const struct cudaTextureDesc *sampling);

/* Whether fetches give floats, whatever the texels are. */
bool texture_gives_floats(const struct texture *texture);

#endif
