// Tensor maps, and the copies that use them.
#include "../../ptx/programs/async.h"
#include "scene.h"

#include <cuda.h>

static CUtensorMap map_of(void *matrix, cuuint64_t rows = 8, cuuint64_t pitch = 128,
                          cuuint32_t width = 8)
{
    CUtensorMap map = {};
    const cuuint64_t sizes[] = {32, rows};
    const cuuint32_t box[] = {width, 4}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, matrix, sizes, &pitch, box,
                           steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_32B,
                           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

static __device__ void move_box(const CUtensorMap *map, int x, int y, int offset = 0)
{
    __shared__ __align__(128) float box[64];
    __shared__ uint64_t full;
    INIT(&full, 1);
    EXPECT(&full, 128);
    LOAD_2D(box + offset, map, x, y, &full);
    WAIT(&full, 0);
    STORE_2D(map, 0, y, box + offset);
    FINISH_STORES();
}

__global__ void box_mover(const __grid_constant__ CUtensorMap map, int x, int y, int offset)
{
    move_box(&map, x, y, offset);
}

// clean
SCENE(box_overhangs_the_tensor)
{
    box_mover<<<1, 1>>>(map_of(device), 28, 6, 32);
}

// error[out-of-bounds]
SCENE(tensor_overhangs_its_allocation)
{
    box_mover<<<1, 1>>>(map_of(device, 32), 0, 6, 0);
}

// error[misaligned]
SCENE(box_starts_between_chunks)
{
    box_mover<<<1, 1>>>(map_of(device), 2, 0, 0);
}

// error[misaligned]
SCENE(box_is_misaligned_in_shared_memory)
{
    box_mover<<<1, 1>>>(map_of(device), 0, 0, 8);
}

// error[out-of-bounds]
SCENE(store_starts_before_the_tensor)
{
    box_mover<<<1, 1>>>(map_of(device), 0, -1, 0);
}

// error[api-misuse]
SCENE(map_is_refused_and_then_used)
{
    box_mover<<<1, 1>>>(map_of(device, 8, 128, 2), 0, 0, 0);
}

// error[use-after-free]
SCENE(tensor_is_freed)
{
    const CUtensorMap map = map_of(device);
    cudaFree(device);
    box_mover<<<1, 1>>>(map, 0, 0, 0);
}

__global__ void copied_map(const CUtensorMap map)
{
    move_box(&map, 0, 0);
}

// error[invalid-pointer]
SCENE(map_is_not_a_grid_constant)
{
    copied_map<<<1, 1>>>(map_of(device));
}

__global__ void other_forms(const __grid_constant__ CUtensorMap map, int form)
{
    __shared__ __align__(128) float box[32];
    if (form == 0)
        PTX("cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {0}];", "l"(&map));
    else
        PTX("cp.reduce.async.bulk.tensor.2d.global.shared::cta.max.bulk_group [%0, {0, 0}], [%1];",
            "l"(&map), "r"(SHARED(box)));
}

// error[api-misuse]
SCENE(map_has_another_rank)
{
    other_forms<<<1, 1>>>(map_of(device), 0);
}

// error[api-misuse]
SCENE(reduction_lacks_the_type)
{
    other_forms<<<1, 1>>>(map_of(device), 1);
}

__device__ CUtensorMap kept_map;

__global__ void map_keeper(const __grid_constant__ CUtensorMap map, bool fences)
{
    kept_map = map;
    if (fences)
        PTX("fence.proxy.tensormap::generic.release.gpu; "
            "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;",
            "l"(&kept_map));
    move_box(&kept_map, 0, 0);
}

// error[race]
SCENE(changed_map_lacks_its_fence)
{
    map_keeper<<<1, 1>>>(map_of(device), true);
    map_keeper<<<1, 1>>>(map_of(device), false);
}

// error[race]
SCENE(tensor_copy_races_with_another_stream)
{
    box_mover<<<1, 1, 0, first>>>(map_of(device), 0, 0, 0);
    cudaMemsetAsync(device, 1, 16, second);
}

// error[api-misuse]
SCENE(tensor_is_misaligned)
{
    map_of(device + 1);
}

// error[api-misuse]
SCENE(stride_counts_elements)
{
    map_of(device, 8, 40);
}

// error[api-misuse]
SCENE(box_is_wider_than_its_swizzle)
{
    map_of(device, 8, 128, 16);
}
