/* texture_abi.h - the calls that texture and surface functions make into the emulator.
 *
 * A `shape` is one of the cudaTextureType constants or of those below. `texel` is the address of
 * a local.
 */
#ifndef CUEMU_RUNTIME_TEXTURE_ABI_H
#define CUEMU_RUNTIME_TEXTURE_ABI_H

#include <cuemu/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CUEMU_TEXTURE_FETCH = 0x100,    /* tex1Dfetch: the index travels as the layer */
    CUEMU_TEXTURE_GATHER = 0x200,   /* tex2Dgather: the channel travels as the layer */
    CUEMU_TEXTURE_AS_FLOAT = 0x1000 /* added to a shape: the caller takes the result for floats */
};

/* Stores four channels of 32 bits. */
CUEMU_EXPORT void cuemu_rt_texture(const struct cuemu_site *site, uint64_t object, unsigned shape,
                                   float x, float y, float z, int layer, void *texel);

/* x counts bytes, and z is the layer of a layered surface. */
CUEMU_EXPORT void cuemu_rt_surface_read(const struct cuemu_site *site, uint64_t object, int x,
                                        int y, int z, int boundary, void *texel, size_t size);
CUEMU_EXPORT void cuemu_rt_surface_write(const struct cuemu_site *site, uint64_t object, int x,
                                         int y, int z, int boundary, const void *texel,
                                         size_t size);

#ifdef __cplusplus
}
#endif

#endif
