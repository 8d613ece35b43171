/* array.h - CUDA arrays: texels in device memory whose address the program never sees. */
#ifndef CUEMU_RUNTIME_TEXTURE_ARRAY_H
#define CUEMU_RUNTIME_TEXTURE_ARRAY_H

#include "memory/memory.h"
#include "runtime/work/operation.h"

#include <cuemu/runtime/texture_abi.h>

enum { CUBE_FACES = 6 };

/* Texels in rows and slices, which is all that a fetch needs to know of any resource. */
struct image {
    struct box box;
    unsigned size[3]; /* each at least 1; the last counts layers and faces too */
    struct cudaChannelFormatDesc format;
    unsigned channels, texel_bytes;
    unsigned shape; /* a cudaTextureType, or CUEMU_TEXTURE_FETCH */
};

struct array_object {
    struct image image;
    struct cudaExtent extent;
    unsigned flags;
    struct region *region;
};

/* Sets the image's format, or reports that no texture can have it. */
cudaError_t texture_array_set_format(struct image *image,
                                     const struct cudaChannelFormatDesc *format);

/* Where a part of the array lies. Its x and its width count bytes. Reports one that does not fit.
 */
cudaError_t texture_array_box(cudaArray_const_t handle, struct cudaPos at, struct cudaExtent extent,
                              struct box *box);

/* 0 for a bad handle. */
unsigned texture_array_texel_bytes(cudaArray_const_t handle);

cudaError_t texture_array_create(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                 struct cudaExtent extent, unsigned flags);

/* Any of the results may be NULL. */
cudaError_t texture_array_get_info(cudaArray_const_t handle, struct cudaChannelFormatDesc *format,
                                   struct cudaExtent *extent, unsigned *flags);

#endif
