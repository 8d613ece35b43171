/* async_calls.h - the calls behind asynchronous copies, mbarriers and proxy fences.
 *
 * Like abi.h this is no interface for users. Every pointer is a generic device address, but for
 * those to coordinates and values, which are the addresses of locals.
 */
#ifndef CUEMU_DEVICE_ASYNC_CALLS_H
#define CUEMU_DEVICE_ASYNC_CALLS_H

#include "../abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Copies in groups ---- */

enum cuemu_copy_group {
    CUEMU_GROUP_PIPELINE, /* cp.async, as the __pipeline_ functions spell it */
    CUEMU_GROUP_COPY,
    CUEMU_GROUP_BULK,
    CUEMU_GROUP_BULK_SOURCES, /* for a wait: only until the sources have been read */
};

/* Copies read_size bytes, and fills the rest with zeros. Both addresses must have the alignment,
 * which is the size, or 1 for a part of a group's copy. */
CUEMU_EXPORT void cuemu_rt_copy_async(const struct cuemu_site *site, int group, void *to,
                                      const void *from, size_t size, size_t read_size,
                                      unsigned alignment);
CUEMU_EXPORT void cuemu_rt_commit_copies(const struct cuemu_site *site, int group);
CUEMU_EXPORT void cuemu_rt_wait_for_copies(const struct cuemu_site *site, int group,
                                           size_t groups_left);

/* ---- mbarriers ---- */

enum { CUEMU_MBARRIER_MOST = (1 << 20) - 1 }; /* arrivals, or bytes */
enum cuemu_arrival { CUEMU_ARRIVAL_DROPS = 1 << 0, CUEMU_ARRIVAL_NO_COMPLETE = 1 << 1 };

CUEMU_GIVES(CUEMU_TRAIT_FENCE)
CUEMU_EXPORT void cuemu_rt_mbarrier_init(const struct cuemu_site *site, void *mbarrier,
                                         uint32_t count);
CUEMU_EXPORT void cuemu_rt_mbarrier_invalidate(const struct cuemu_site *site, void *mbarrier);

/* Expects the bytes, and then arrives. Returns the state, whose low half has the arrivals that were
 * pending. */
CUEMU_EXPORT uint64_t cuemu_rt_mbarrier_arrive(const struct cuemu_site *site, void *mbarrier,
                                               uint32_t count, uint32_t bytes, unsigned flags,
                                               int order, int scope);
CUEMU_EXPORT void cuemu_rt_mbarrier_expect(const struct cuemu_site *site, void *mbarrier,
                                           uint32_t bytes);
CUEMU_EXPORT void cuemu_rt_mbarrier_complete(const struct cuemu_site *site, void *mbarrier,
                                             uint32_t bytes);

/* An arrival once the thread's cp.async copies are done. Unless it counts, it is added first. */
CUEMU_EXPORT void cuemu_rt_mbarrier_arrive_after_copies(const struct cuemu_site *site,
                                                        void *mbarrier, int counts);

/* Whether the phase of this state, or of this parity, is complete. */
CUEMU_EXPORT int cuemu_rt_mbarrier_test(const struct cuemu_site *site, void *mbarrier,
                                        uint64_t state, int is_parity, int order, int scope);

/* ---- Bulk copies ---- */

/* The numbers of tensormap.replace, which are not those of cuda.h. */
enum cuemu_element {
    CUEMU_ELEMENT_U8,
    CUEMU_ELEMENT_U16,
    CUEMU_ELEMENT_U32,
    CUEMU_ELEMENT_S32,
    CUEMU_ELEMENT_U64,
    CUEMU_ELEMENT_S64,
    CUEMU_ELEMENT_F16,
    CUEMU_ELEMENT_F32,
    CUEMU_ELEMENT_F32_FTZ,
    CUEMU_ELEMENT_F64,
    CUEMU_ELEMENT_BF16,
    CUEMU_ELEMENT_TF32,
    CUEMU_ELEMENT_TF32_FTZ,
    CUEMU_ELEMENT_COUNT,
    CUEMU_ELEMENT_B32 = CUEMU_ELEMENT_U32,
    CUEMU_ELEMENT_B64 = CUEMU_ELEMENT_U64,
};

/* A reduction is an enum cuemu_atomic, and a multicast a mask of ranks; or they are these. */
enum { CUEMU_NO_REDUCTION = -1, CUEMU_NO_MULTICAST = -1 };

/* Into shared memory: from global memory, or with `from_shared` to a peer. */
CUEMU_EXPORT void cuemu_rt_bulk_load(const struct cuemu_site *site, void *to, const void *from,
                                     uint32_t size, void *mbarrier, int multicast, int from_shared,
                                     int reduction, int element);
CUEMU_EXPORT void cuemu_rt_bulk_store(const struct cuemu_site *site, void *to, const void *from,
                                      uint32_t size, int reduction, int element);
CUEMU_EXPORT void cuemu_rt_bulk_prefetch(const struct cuemu_site *site, const void *from,
                                         uint32_t size);

/* st.async and red.async. */
CUEMU_EXPORT void cuemu_rt_store_async(const struct cuemu_site *site, void *to, const void *value,
                                       uint32_t size, void *mbarrier, int reduction, int element);

/* The space is CUEMU_SPACE_SHARED or CUEMU_SPACE_GLOBAL. */
CUEMU_EXPORT void cuemu_rt_proxy_fence(const struct cuemu_site *site, int space);

/* ---- Tensor copies ---- */

enum cuemu_tensor_field {
    CUEMU_TENSOR_GLOBAL_ADDRESS,
    CUEMU_TENSOR_RANK,
    CUEMU_TENSOR_BOX_DIM,
    CUEMU_TENSOR_GLOBAL_DIM,
    CUEMU_TENSOR_GLOBAL_STRIDE,
    CUEMU_TENSOR_ELEMENT_STRIDE,
    CUEMU_TENSOR_ELEMTYPE,
    CUEMU_TENSOR_INTERLEAVE_LAYOUT,
    CUEMU_TENSOR_SWIZZLE_MODE,
    CUEMU_TENSOR_FILL_MODE,
};

/* In im2col mode there are rank - 2 offsets. */
CUEMU_EXPORT void cuemu_rt_tensor_load(const struct cuemu_site *site, void *to, const void *map,
                                       unsigned rank, const int32_t *coordinates, int is_im2col,
                                       const uint16_t *offsets, void *mbarrier, int multicast);
CUEMU_EXPORT void cuemu_rt_tensor_store(const struct cuemu_site *site, const void *from,
                                        const void *map, unsigned rank, const int32_t *coordinates,
                                        int is_im2col, int reduction);
CUEMU_EXPORT void cuemu_rt_tensor_prefetch(const struct cuemu_site *site, const void *map,
                                           unsigned rank, int is_im2col);
CUEMU_EXPORT void cuemu_rt_tensor_map_replace(const struct cuemu_site *site, void *map, int field,
                                              unsigned dimension, uint64_t value);
CUEMU_EXPORT void cuemu_rt_tensor_map_acquire(const struct cuemu_site *site, const void *map);

#ifdef __cplusplus
}
#endif

#endif
