// Waits and loops that do not end, and stacks that do.

// error[deadlock] <<<1, 2>>>(0)
// error[deadlock] <<<2, 1>>>(0) --only-blocks 1
__global__ void flag_is_never_set(int *data, int *unset, int n)
{
    while (!*(volatile int *)data)
        continue;
}

// error[deadlock] <<<1, 4>>>(0)
__global__ void lock_is_never_released(int *data, int *unset, int n)
{
    __shared__ int lock;
    if (threadIdx.x == 0)
        lock = 0;
    __syncthreads();
    if (threadIdx.x < 3)
        while (atomicCAS(&lock, 0, 1))
            continue;
    __syncthreads();
}

// clean <<<1, 2>>>(0) --cc 7.0
// error[deadlock] <<<1, 2>>>(0) --cc 6.1
__global__ void lanes_share_a_lock(int *data, int *unset, int n)
{
    while (atomicCAS(data, 0, 1))
        continue;
    atomicExch(data, 0);
}

// clean <<<32, 1>>>(0) --multiprocessors 1
// error[deadlock] <<<33, 1>>>(0) --multiprocessors 1
__global__ void blocks_wait_for_all(int *data, int *unset, int n)
{
    atomicAdd(data, 1);
    while (atomicAdd(data, 0) < gridDim.x)
        continue;
}

// error[deadlock] <<<1, 1>>>(0) --max-steps 100000
__global__ void counts_while_it_waits(int *data, int *unset, int n)
{
    unsigned tries = 0;
    while (!*(volatile int *)data)
        tries++;
    data[1] = tries;
}

// error[step-limit] <<<1, 1024>>>(3)
__global__ void loop_repeats_itself(int *data, int *unset, int n)
{
    for (int i = 0; i != n; i = (i + 2) % 8)
        __syncthreads();
}

// clean <<<1, 1>>>(100) --max-steps 100000
// error[step-limit] <<<1, 1>>>(1000000) --max-steps 100000
__global__ void loop_is_long(int *data, int *unset, int n)
{
    for (int i = 0; i < n; i++)
        data[0] += i;
}

// error[out-of-bounds] <<<1, 1>>>(256) --max-steps 100000
__global__ void loops_after_a_bad_read(int *data, int *unset, int n)
{
    for (int i = 0; !data[n]; i++)
        data[0] += i;
}

// error[stack-overflow] <<<1, 1>>>(0)
__global__ void frame_is_too_large(int *data, int *unset, int n)
{
    volatile int cells[300000];
    cells[n] = 1;
}

__device__ int descend(const int *data, int depth)
{
    return depth ? descend(data, depth - 1) ^ data[0] : 0;
}

// error[stack-overflow] <<<1, 1>>>(-1)
__global__ void recursion_never_ends(int *data, int *unset, int n)
{
    unset[0] = descend(data, n);
}

// So many blocks leave few bits for times. The step limit ends the launch in its first block.
// unchecked[race] <<<2147483647, 1>>>(0) --max-steps 4000000
__global__ void fences_for_ever(int *data, int *unset, int n)
{
    for (;; data[0]++)
        __threadfence();
}
