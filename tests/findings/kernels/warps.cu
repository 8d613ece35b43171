// Warp calls whose masks and lanes disagree.

// clean <<<1, 32>>>(-1)
// clean <<<1, 20>>>(-1)
// error[warp-mask] <<<1, 32>>>(65535)
// error[warp-mask] <<<1, 1>>>(0)
// error[warp-mask] <<<1, 4>>>(5) --print data[0:4]
__global__ void caller_outside_its_mask(int *data, int *unset, int n)
{
    data[threadIdx.x] = __ballot_sync(n, 1);
}

// error[warp-mask] <<<1, 32>>>(16)
// error[warp-mask] <<<1, 64>>>(63)
__global__ void lanes_wait_at_a_barrier(int *data, int *unset, int n)
{
    if (threadIdx.x < n)
        data[threadIdx.x] = __shfl_down_sync(~0u, n, 1);
    __syncthreads();
}

// error[warp-mask] <<<1, 3>>>(0)
__global__ void masks_differ(int *data, int *unset, int n)
{
    __syncwarp(threadIdx.x == 0 ? 0x3 : 0x7);
}

// clean <<<1, 2>>>(0)
// error[warp-mask] <<<1, 2>>>(1)
__global__ void calls_differ(int *data, int *unset, int n)
{
    if (threadIdx.x == 0)
        data[0] = __any_sync(0x3, 1);
    else if (n)
        data[1] = __all_sync(0x3, 1);
    else
        data[1] = __any_sync(0x3, 1);
}

// clean <<<1, 32>>>(16) --print data[0:1]
// clean <<<1, 32>>>(16) --seed 1
__global__ void lanes_return_early(int *data, int *unset, int n)
{
    if (threadIdx.x >= n)
        return;
    data[threadIdx.x] = __ballot_sync(~0u, 1);
}

__device__ int count_lanes()
{
    return __popc(__ballot_sync(~0u, 1));
}

// warning[warp-mask] <<<1, 32>>>(16)
__global__ void lanes_go_past(int *data, int *unset, int n)
{
    int count = 0;
    if (threadIdx.x < n)
        count = count_lanes();
    __syncwarp(1u << threadIdx.x);
    data[threadIdx.x] = count;
}

// clean <<<1, 16>>>(15)
// warning[warp-mask] <<<1, 16>>>(16) --print data[0:1]
__global__ void shuffle_from_an_idle_lane(int *data, int *unset, int n)
{
    data[threadIdx.x] = __shfl_sync(0xffff, n, n);
}

// clean <<<1, 32>>>(1)
// error[warp-mask] <<<1, 32>>>(0)
// error[warp-mask] <<<1, 32>>>(12)
// error[warp-mask] <<<1, 32>>>(64)
__global__ void shuffle_width(int *data, int *unset, int n)
{
    data[threadIdx.x] = __shfl_sync(~0u, n, 0, n);
}

// The wrong mask explains the division by zero.
// error[warp-mask] <<<1, 2>>>(0)
__global__ void consequences_of_a_wrong_mask(int *data, int *unset, int n)
{
    data[threadIdx.x] = 1 / __shfl_sync(0x2, n + threadIdx.x, 1);
}

// error[assert] <<<1, 32>>>(16)
__global__ void a_fault_explains_the_absence(int *data, int *unset, int n)
{
    if (threadIdx.x < n)
        data[threadIdx.x] = count_lanes();
    __syncwarp(1u << threadIdx.x);
    if (threadIdx.x >= n)
        __trap();
}
