/* texture_calls.h - the calls that PTX's texture and surface instructions make into the emulator.
 *
 * `at` and `texel` are addresses of locals. `at` has 32-bit coordinates in PTX's order, in which a
 * layer comes first.
 */
#ifndef CUEMU_DEVICE_TEXTURE_CALLS_H
#define CUEMU_DEVICE_TEXTURE_CALLS_H

#include "../abi.h"

#ifdef __cplusplus
extern "C" {
#endif

enum cuemu_geometry {
    CUEMU_GEOMETRY_1D,
    CUEMU_GEOMETRY_2D,
    CUEMU_GEOMETRY_3D,
    CUEMU_GEOMETRY_A1D,
    CUEMU_GEOMETRY_A2D,
    CUEMU_GEOMETRY_CUBE,
    CUEMU_GEOMETRY_ACUBE,
};

enum cuemu_fetch_flag {
    CUEMU_FETCH_CHANNEL = 3, /* the bits that say which one is gathered */
    CUEMU_FETCH_GATHERS = 1 << 2,
    CUEMU_FETCH_AT_F32 = 0,
    CUEMU_FETCH_AT_S32 = 1 << 3,
    CUEMU_FETCH_TO_U32 = 0,
    CUEMU_FETCH_TO_S32 = 0,
    CUEMU_FETCH_TO_F32 = 1 << 4,
    CUEMU_FETCH_TO_F16 = 1 << 5,
    CUEMU_FETCH_TO_F16X2 = CUEMU_FETCH_TO_F16,
};

enum cuemu_boundary { CUEMU_BOUNDARY_ZERO, CUEMU_BOUNDARY_CLAMP, CUEMU_BOUNDARY_TRAP };

/* Stores four channels. */
CUEMU_EXPORT void cuemu_rt_texture_at(const struct cuemu_site *site, uint64_t object, int geometry,
                                      int flags, const void *at, void *texel);

CUEMU_EXPORT void cuemu_rt_surface_read_at(const struct cuemu_site *site, uint64_t object,
                                           int geometry, int boundary, const void *at, void *texel,
                                           size_t size);
CUEMU_EXPORT void cuemu_rt_surface_write_at(const struct cuemu_site *site, uint64_t object,
                                            int geometry, int boundary, const void *at,
                                            const void *texel, size_t size);

/* `atomic` is an enum cuemu_atomic. */
CUEMU_EXPORT void cuemu_rt_surface_reduce_at(const struct cuemu_site *site, uint64_t object,
                                             int geometry, int boundary, const void *at, int atomic,
                                             size_t size, int is_signed, uint64_t value);

/* What PTX calls the width, height or depth, for an axis of 0, 1 or 2. */
CUEMU_EXPORT uint32_t cuemu_rt_texture_size(const struct cuemu_site *site, uint64_t object,
                                            int axis);
CUEMU_EXPORT uint32_t cuemu_rt_surface_size(const struct cuemu_site *site, uint64_t object,
                                            int axis);

#ifdef __cplusplus
}
#endif

#endif
