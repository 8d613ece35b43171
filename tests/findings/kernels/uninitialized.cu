// Reads of what nothing has written.
#include <stdlib.h>
#include <string.h>

// error[uninitialized] <<<2, 2>>>(0)
// error[uninitialized] <<<1, 1>>>(0) --check uninitialized
// clean <<<1, 1>>>(0) --check all,no-uninitialized
__global__ void reads_unset(int *data, int *unset, int n)
{
    data[blockIdx.x * 2 + threadIdx.x] = unset[5] + 1;
}

template <typename T> __device__ void sum_first(int *data, int *unset, int written, int read)
{
    for (int i = 0; i < written; i++)
        ((T *)unset)[i] = 1;
    for (int i = 0; i < read; i++)
        data[0] += ((T *)unset)[i];
}

// clean <<<1, 1>>>(5)
// error[uninitialized] <<<1, 1>>>(6)
__global__ void one_char_too_many(int *data, int *unset, int n)
{
    sum_first<char>(data, unset, 5, n);
}

// error[uninitialized] <<<1, 1>>>(6)
__global__ void one_int_too_many(int *data, int *unset, int n)
{
    sum_first<int>(data, unset, 5, n);
}

// error[uninitialized] <<<1, 1>>>(6)
__global__ void one_long_too_many(int *data, int *unset, int n)
{
    sum_first<long long>(data, unset, 5, n);
}

// clean <<<1, 1>>>(32)
// error[uninitialized] <<<1, 1>>>(31)
// error[uninitialized] <<<1, 1>>>(24)
__global__ void last_bytes_of_vector(int *data, int *unset, int n)
{
    memset(unset, 1, n);
    for (int i = 0; i < 2; i++) {
        const int4 all = ((int4 *)unset)[i];
        data[i] = all.x + all.y + all.z + all.w;
    }
}

// clean <<<1, 1>>>(3)
// error[uninitialized] <<<1, 1>>>(2)
__global__ void vector_over_narrow_cells(int *data, int *unset, int n)
{
    unset[0] = unset[1] = unset[n] = 1;
    data[0] = unset[0] + 1;
    const int4 all = *(int4 *)unset;
    data[1] = all.x + all.w;
}

// Every thread is counted, though the first has recorded its read.
// error[uninitialized] <<<1, 64>>>(0)
__global__ void all_read_unset_shared(int *data, int *unset, int n)
{
    __shared__ int tile[2];
    if (threadIdx.x == 0)
        tile[1] = 1;
    __syncthreads();
    data[threadIdx.x] = tile[1] + tile[n];
}

// clean <<<1, 1>>>(0)
// error[uninitialized] <<<2, 1>>>(0)
// error[uninitialized] <<<2, 1>>>(1) --shmem 4
__global__ void shared_of_the_block_before(int *data, int *unset, int n)
{
    __shared__ int fixed;
    extern __shared__ int sized[];
    int *cell = n ? sized : &fixed;
    if (blockIdx.x == 0)
        *cell = 1;
    data[blockIdx.x] = *cell + 1;
}

// error[uninitialized] <<<1, 1>>>(0)
__global__ void reads_fresh_heap(int *data, int *unset, int n)
{
    int *own = (int *)malloc(8);
    data[0] = own[1] + 1;
    free(own);
}

// error[uninitialized] <<<1, 1>>>(0)
// error[uninitialized] <<<1, 1>>>(1)
// error[uninitialized] <<<1, 1>>>(2)
// error[uninitialized] <<<1, 1>>>(3)
// clean <<<1, 1>>>(4)
__global__ void atomic_on_unset(int *data, int *unset, int n)
{
    if (n == 0)
        data[0] = atomicAdd(unset, 1);
    if (n == 1)
        atomicMax(unset, 1);
    if (n == 2)
        data[0] = atomicExch(unset, 1);
    if (n == 3)
        data[0] = atomicCAS(unset, 0, 1);
    if (n == 4)
        atomicExch(unset, 1);
    data[1] = unset[0] + 1;
}

// error[uninitialized] <<<1, 2>>>(1)
__global__ void quick_atomic_on_unset(int *data, int *unset, int n)
{
    atomicExch(unset, 0);
    atomicAdd(unset, 1);
    atomicAdd(unset + n * threadIdx.x, 1);
}

// clean <<<1, 1>>>(0)
// error[uninitialized] <<<1, 1>>>(3)
__global__ void copied_unset(int *data, int *unset, int n)
{
    unset[0] = 1;
    memcpy(data, unset, 16 * blockDim.x);
    data[9] = data[n] + 1;
}

// error[uninitialized] <<<1, 1>>>(16)
__global__ void copies_nothing_but_unset(int *data, int *unset, int n)
{
    memcpy(data, unset, n);
    data[9] = data[1] + 1;
}

// clean <<<1, 1>>>(0)
// error[uninitialized] <<<1, 1>>>(1)
__global__ void struct_copied_half_set(int *data, int *unset, int n)
{
    unset[0] = 1;
    *(int2 *)data = *(int2 *)unset;
    data[9] = data[n] + 1;
}

// clean <<<1, 1>>>(16)
// error[uninitialized] <<<1, 1>>>(12)
__global__ void copy_sets_its_destination(int *data, int *unset, int n)
{
    int own[4] = {1, 2, 3, 4};
    memcpy(unset, own, n);
    memcpy(unset + 4, data, n);
    data[9] = unset[3] + unset[7];
}

// The store that missed explains the read.
// error[out-of-bounds] <<<1, 1>>>(256)
__global__ void unset_after_a_bad_store(int *data, int *unset, int n)
{
    unset[n] = 1;
    data[0] = unset[0] + 1;
}

// error[uninitialized] <<<1, 1>>>(0)
__global__ void unset_divisor(int *data, int *unset, int n)
{
    data[0] = 1 / unset[0];
}

// error[uninitialized] <<<2, 1>>>(0) --only-blocks 1
__global__ void writer_is_left_out(int *data, int *unset, int n)
{
    data[blockIdx.x] = unset[blockIdx.x] + 1;
}

// clean <<<1, 1>>>(1)
// warning[uninitialized] <<<1, 1>>>(0)
__global__ void unset_local(int *data, int *unset, int n)
{
    int value;
    if (n)
        value = 1;
    data[0] = value + 1;
}

// error[uninitialized] <<<1, 1>>>(8)
__global__ void copies_unset_to_a_local(int *data, int *unset, int n)
{
    int own[2];
    memcpy(own, unset, n);
    data[0] = own[0];
}

// Threads share the bytes that mark what is written, and each marks only its own.
// clean <<<1, 4>>>(0)
// error[uninitialized] <<<1, 4>>>(1)
__global__ void every_other_byte(int *data, int *unset, int n)
{
    char *bytes = (char *)unset;
    bytes[2 * threadIdx.x] = 1;
    data[threadIdx.x] = bytes[2 * threadIdx.x + n] + 1;
}

// error[uninitialized] <<<1, 1>>>(0)
__global__ void half_of_a_word(int *data, int *unset, int n)
{
    *(short *)unset = 1;
    data[0] = unset[0] + 1;
}

// clean <<<1, 1>>>(0)
__global__ void vector_sets_narrow_cells(int *data, int *unset, int n)
{
    unset[0] = 1;
    ((int4 *)unset)[1] = make_int4(1, 2, 3, 4);
    data[0] = unset[7] + 1;
}

// Bytes stay unwritten through any number of copies.
// clean <<<1, 1>>>(0)
// error[uninitialized] <<<1, 1>>>(1)
__global__ void copies_twice(int *data, int *unset, int n)
{
    unset[0] = 1;
    ((int2 *)data)[0] = ((int2 *)unset)[0];
    ((int2 *)unset)[2] = ((int2 *)data)[0];
    if (n)
        data[9] = unset[5] + 1;
}

// clean <<<1, 1>>>(8) --print data[0:1]
__global__ void copies_half_set_to_a_local(int *data, int *unset, int n)
{
    int own[2];
    memset(unset, 1, n / 2);
    memcpy(own, unset, n);
    data[0] = own[0];
}

// The second copy is whole, though it is made by the same line.
// clean <<<1, 1>>>(2)
__global__ void copies_half_set_and_then_set(int *data, int *unset, int n)
{
    unset[0] = unset[2] = unset[3] = 1;
    for (int i = 0; i < n; i++)
        ((int2 *)data)[i] = ((int2 *)unset)[i];
    data[9] = data[3] + 1;
}

// error[uninitialized] <<<1, 1>>>(256)
__global__ void unset_after_a_bad_read(int *data, int *unset, int n)
{
    data[0] = unset[n] + 1;
    data[1] = unset[0] + 1;
}
