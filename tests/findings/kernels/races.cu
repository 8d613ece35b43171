// Which pairs of accesses race, and what is said of each.
#include <stdlib.h>

__device__ int grid_rank()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(1) --seed 1
// error[race] <<<1, 64>>>(32)
// error[race] <<<2, 2>>>(2)
// error[race] <<<2, 2>>>(2) --seed 1
// clean <<<1, 2>>>(1) --check all,no-race
__global__ void write_and_read(int *data, int *unset, int n)
{
    if (grid_rank() == 0)
        data[0] = 1;
    if (grid_rank() == n)
        data[1] = data[0] + 1;
}

// error[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(1) --cc 6.1
// warning[race] <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(0) --strict
__global__ void two_stores(int *data, int *unset, int n)
{
    data[0] = 1 + n * threadIdx.x;
}

// The error stands for the warning.
// error[race] <<<1, 4>>>(0)
__global__ void stores_agree_at_first(int *data, int *unset, int n)
{
    data[0] = 1 + threadIdx.x / 3;
}

// error[race] <<<1, 2>>>(0)
// error[race] <<<2, 1>>>(1)
__global__ void lost_update(int *data, int *unset, int n)
{
    data[0] += n;
}

// One reader is the writer itself, and must not hide the other.
// error[race] <<<1, 3>>>(0)
// error[race] <<<1, 3>>>(2)
// error[race] <<<2, 2>>>(3)
__global__ void reader_writes(int *data, int *unset, int n)
{
    unset[grid_rank()] = data[0] + 1;
    if (grid_rank() == n)
        data[0] = 1;
}

// clean <<<1, 2>>>(4)
// error[race] <<<1, 2>>>(3)
// error[race] <<<1, 2>>>(3) --seed 1
__global__ void byte_beside_word(int *data, int *unset, int n)
{
    if (threadIdx.x == 0)
        data[0] = -1;
    else
        ((char *)data)[n] = 1;
}

// clean <<<1, 2>>>(8)
// error[race] <<<1, 2>>>(7)
// error[race] <<<1, 2>>>(7) --seed 1
__global__ void vector_over_word(int *data, int *unset, int n)
{
    data[100 + threadIdx.x] += 1;
    if (threadIdx.x == 0)
        data[n] = 1;
    else
        ((int4 *)data)[2 + n] = ((int4 *)data)[1];
}

// clean <<<1, 2>>>(8)
// error[race] <<<1, 2>>>(7)
__global__ void vector_store_over_word(int *data, int *unset, int n)
{
    data[100 + threadIdx.x] += 1;
    if (threadIdx.x == 0)
        unset[0] = data[n] + 1;
    else
        ((int4 *)data)[1] = make_int4(1, 1, 1, 1);
}

// clean <<<1, 2>>>(16)
// error[race] <<<1, 2>>>(15)
__global__ void ranges_overlap(int *data, int *unset, int n)
{
    if (threadIdx.x == 0)
        memset(data, 1, 8 * blockDim.x);
    else
        memcpy(unset, (char *)data + n, 8 * blockDim.x);
}

// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(1) --seed 1
// error[race] <<<1, 2>>>(2)
// error[race] <<<1, 2>>>(2) --seed 1
// clean <<<1, 2>>>(3)
__global__ void atomic_and_another(int *data, int *unset, int n)
{
    atomicAdd(&data[1], 1);
    if (threadIdx.x == 1 || n == 0)
        atomicAdd(data, 1);
    else if (n == 1)
        data[2] = data[0] + 1;
    else if (n == 2)
        data[0] = 5;
    else
        data[2] = *(volatile int *)data + 1;
}

// The thread's own read comes first, and must not hide the other's.
// error[race] <<<1, 2>>>(0)
__global__ void atomic_after_two_reads(int *data, int *unset, int n)
{
    atomicAdd(&data[1], 1);
    unset[threadIdx.x] = data[0] + 1;
    __syncwarp(1u << threadIdx.x);
    if (threadIdx.x == 1)
        atomicAdd(data, 1);
}

// clean <<<1, 64>>>(0)
// error[race] <<<2, 2>>>(0)
// error[race] <<<2, 1>>>(1)
// error[race] <<<2, 1>>>(1) --seed 1
__global__ void block_scoped_atomic(int *data, int *unset, int n)
{
    if (n && blockIdx.x)
        atomicAdd(data, 1);
    else
        atomicAdd_block(data, 1);
}

// error[race] <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(0) --seed 1
// warning[race] <<<2, 1>>>(0)
// error[race] <<<2, 1>>>(1)
// error[race] <<<2, 1>>>(2)
__global__ void volatile_and_another(int *data, int *unset, int n)
{
    volatile int *cell = data;
    if (grid_rank() == 0)
        *cell = 1;
    else if (n == 0)
        data[1] = *cell + 1;
    else if (n == 1)
        *cell += 1;
    else
        data[1] = data[0] + 1;
}

// error[race] <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(0) --seed 1
__global__ void poll_of_a_plain_store(int *data, int *unset, int n)
{
    if (threadIdx.x == 0)
        data[0] = 1;
    while (!*(volatile int *)data)
        continue;
}

// clean <<<1, 3>>>(0)
// error[race] <<<1, 3>>>(1)
__global__ void two_raise_a_flag(int *data, int *unset, int n)
{
    volatile int *flag = data;
    if (threadIdx.x)
        *flag = 1 + n * threadIdx.x;
    while (!*flag)
        continue;
}

// warning[race] <<<1, 2>>>(1)
// warning[race] <<<1, 2>>>(0) --seed 1
__global__ void looks_before_atomic(int *data, int *unset, int n)
{
    const int value = n + threadIdx.x;
    if (value > data[0])
        atomicMax(data, value);
}

__device__ void count_byte(unsigned char *byte)
{
    unsigned *word = (unsigned *)((size_t)byte & ~(size_t)3);
    atomicAdd(word, 1u << 8 * ((size_t)byte & 3));
}

// warning[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(0)
__global__ void store_in_enclosing_word(int *data, int *unset, int n)
{
    unsigned char *bytes = (unsigned char *)data;
    if (threadIdx.x == 0)
        bytes[n] = 1;
    else
        count_byte(bytes);
}

// clean <<<1, 2>>>(0)
// clean <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(2)
__global__ void free_and_use(int *data, int *unset, int n)
{
    __shared__ int *common;
    if (threadIdx.x == 0)
        common = (int *)malloc(8);
    __syncthreads();
    if (threadIdx.x == 0)
        common[1] = 1;
    if (n == 0)
        __syncthreads();
    if (n == 1)
        __shfl_sync(3, n, 0);
    if (threadIdx.x == 1)
        free(common);
}

// The read of an unwritten element is the same bug.
// error[race] <<<1, 64>>>(0)
__global__ void missing_barrier(int *data, int *unset, int n)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = 1;
    data[threadIdx.x] = tile[63 - threadIdx.x] + 1;
}

// Every thread takes 0 for the index.
// error[out-of-bounds] <<<1, 2>>>(256)
__global__ void index_from_a_bad_read(int *data, int *unset, int n)
{
    const int index = data[n + threadIdx.x];
    unset[index] = threadIdx.x;
}

// clean <<<1, 2>>>(1)
// warning[race] <<<1, 2>>>(0)
// error[race] <<<2, 1>>>(0)
__global__ void stale_read_only_cache(int *data, int *unset, int n)
{
    if (grid_rank() == 0)
        data[0] = 1;
    __syncthreads();
    if (grid_rank() == 1)
        unset[0] = __ldg(data + n) + 1;
}

// Far more accesses come between the two than any cache of them holds.
// clean <<<64, 256>>>(0)
// error[race] <<<64, 256>>>(1) --jobs 1
// error[race] <<<64, 256>>>(1) --jobs 4
__global__ void first_and_last_block(int *data, int *unset, int n)
{
    static __device__ int wide[64 * 256];
    wide[grid_rank()] += data[threadIdx.x];
    if (n && grid_rank() == 64 * 256 - 1)
        wide[5] = 1;
}

// One copy meets more warnings than it has room for, and then an error.
// error[race] <<<2, 1>>>(0)
__global__ void error_after_many_warnings(int *data, int *unset, int n)
{
    volatile char *bytes = (char *)data;
    if (blockIdx.x == 0) {
        bytes[0] = 1;
        bytes[1] = 1;
        bytes[2] = 1;
        bytes[3] = 1;
        ((char *)data)[4] = 1;
    } else {
        unset[0] = *(volatile long long *)data + 1;
    }
}

// The atomic comes first, and the store to a spare byte after it.
// warning[race] <<<1, 2>>>(1)
__global__ void store_after_enclosing_word(int *data, int *unset, int n)
{
    unsigned char *bytes = (unsigned char *)data;
    if (threadIdx.x == 0)
        count_byte(bytes);
    else
        bytes[n] = 1;
}

// The look comes first, and the other thread's atomic after it.
// warning[race] <<<1, 2>>>(0)
__global__ void atomic_after_a_look(int *data, int *unset, int n)
{
    const int value = n + threadIdx.x;
    if (threadIdx.x == 1)
        atomicMax(data, value);
    else if (value > data[0])
        atomicMax(data, value);
}

// Reads that have needed no check since the last barrier need one again after it.
// clean <<<1, 64>>>(0)
// error[race] <<<1, 64>>>(1)
__global__ void write_among_settled_reads(int *data, int *unset, int n)
{
    __shared__ int tile[4];
    if (threadIdx.x < 4)
        tile[threadIdx.x] = 0;
    for (int round = 0; round < 2; round++) {
        __syncthreads();
        for (int i = 0; i < 4; i++)
            data[threadIdx.x] += tile[i];
        if (n && round && threadIdx.x == 63)
            tile[2] = 1;
    }
}

// A block's barrier does not retire the reads of the block before.
// error[race] <<<2, 64>>>(0)
__global__ void write_after_two_blocks_read(int *data, int *unset, int n)
{
    unset[grid_rank()] = data[0] + 1;
    __syncthreads();
    if (grid_rank() == 127)
        data[0] = 1;
}

enum { READ = 1, WRITE, VOLATILE_READ, VOLATILE_WRITE, ATOMIC, UPDATE };

__device__ void access_as(int kind, int *cell, int *result)
{
    if (kind == READ)
        *result = *cell + 1;
    if (kind == WRITE)
        *cell = 0;
    if (kind == VOLATILE_READ)
        *result = *(volatile int *)cell + 1;
    if (kind == VOLATILE_WRITE)
        *(volatile int *)cell = 0;
    if (kind == ATOMIC)
        atomicAdd(cell, 1);
    if (kind == UPDATE)
        *cell *= 2;
}

// The two digits are the kinds of access. Each is first made nearby, which opens its fast path.
// clean <<<2, 1>>>(11)
// error[race] <<<2, 1>>>(12)
// error[race] <<<2, 1>>>(15)
// error[race] <<<2, 1>>>(21)
// warning[race] <<<2, 1>>>(22)
// error[race] <<<2, 1>>>(25)
// error[race] <<<2, 1>>>(26)
// clean <<<2, 1>>>(31)
// error[race] <<<2, 1>>>(32)
// clean <<<2, 1>>>(35)
// error[race] <<<2, 1>>>(41)
// warning[race] <<<1, 2>>>(44)
// clean <<<2, 1>>>(45)
// error[race] <<<2, 1>>>(51)
// error[race] <<<2, 1>>>(52)
// clean <<<2, 1>>>(55)
// error[race] <<<2, 1>>>(62)
__global__ void pair_on_the_fast_path(int *data, int *unset, int n)
{
    const int rank = grid_rank(), kind = rank ? n % 10 : n / 10;
    data[10 + rank] += 1;
    access_as(kind, &data[20 + rank], &unset[rank]);
    access_as(kind, &data[0], &unset[rank]);
}

// The volatile read lets the other thread make its read before the first goes on.
// error[race] <<<1, 2>>>(2)
// error[race] <<<1, 2>>>(5)
// error[race] <<<1, 64>>>(2)
__global__ void first_reader_writes_last(int *data, int *unset, int n)
{
    __shared__ volatile int turn[64];
    data[100 + threadIdx.x] += 1;
    access_as(n, &data[20 + threadIdx.x], unset);
    unset[threadIdx.x] = data[0] + 1;
    turn[threadIdx.x] = 1;
    if (threadIdx.x == 0)
        access_as(n, &data[0], unset);
}

// clean <<<1, 2>>>(12000)
// error[race] <<<1, 2>>>(11999)
__global__ void range_over_several_pages(int *data, int *unset, int n)
{
    static __device__ char long_row[12004];
    if (threadIdx.x == 0)
        long_row[n] = 1;
    else
        memset(long_row, 2, 6000 * blockDim.x);
}

// A race explains no read of another object, or on another line.
// error[uninitialized] <<<1, 2>>>(0)
__global__ void race_beside_unset_reads(int *data, int *unset, int n)
{
    if (threadIdx.x == 0)
        unset[0] = data[0] = 1;
    if (threadIdx.x == 1) {
        data[1] = data[0] + unset[5];
        data[2] = unset[0] + 1;
        data[3] = unset[6] + 1;
    }
}

// clean <<<1, 1>>>(0)
__global__ void other_caches_are_coherent(int *data, int *unset, int n)
{
    data[0] = 1;
    unset[0] = __ldcg(data) + 1;
}

// warning[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(2)
__global__ void vector_differs_in_its_last_word(int *data, int *unset, int n)
{
    for (int i = 0; threadIdx.x == 0 && i < 4; i++)
        data[i] = 1;
    if (threadIdx.x == 1)
        *(int4 *)data = make_int4(1, 1, 1, n);
}

// error[race] <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
__global__ void whole_enclosing_word_is_stored(int *data, int *unset, int n)
{
    if (threadIdx.x == n)
        data[0] = 1;
    else
        count_byte((unsigned char *)data);
}

// error[race] <<<2, 1>>>(0)
__global__ void quick_atomic_after_a_scoped_one(int *data, int *unset, int n)
{
    atomicAdd(&data[1], 1);
    if (blockIdx.x == 0)
        atomicAdd_block(data, 1);
    else
        atomicAdd(data, 1);
}
