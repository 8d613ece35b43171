// Accesses outside an object, and misaligned ones. Loops come to the edge on the fast paths.
#include <string.h>

// clean <<<1, 1>>>(255)
// error[out-of-bounds] <<<1, 1>>>(256)
// error[out-of-bounds] <<<1, 1>>>(-1)
// error[out-of-bounds] <<<1, 3>>>(300)
// error[out-of-bounds] <<<1, 3>>>(-5) --seed 1
// clean <<<1, 1>>>(256) --check all,no-out-of-bounds
__global__ void store_at(int *data, int *unset, int n)
{
    data[n + (int)threadIdx.x] = 1;
}

// error[out-of-bounds] <<<3, 96>>>(0)
__global__ void unguarded_update(int *data, int *unset, int n)
{
    data[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

// error[out-of-bounds] <<<1, 1>>>(1024)
__global__ void buffer_sized_in_elements(int *data, int *unset, int n)
{
    for (int i = 0; i < n; i++)
        data[i] = i;
}

__device__ __align__(16) int seven[7];

// clean <<<1, 1>>>(3)
// error[out-of-bounds] <<<1, 1>>>(4)
// error[out-of-bounds] <<<1, 1>>>(4) --check out-of-bounds
__global__ void pairs_stick_out(int *data, int *unset, int n)
{
    long long *pairs = (long long *)seven;
    for (int i = 0; i < n; i++)
        pairs[i] = i;
    for (int i = 0; i < n; i++)
        data[i] = pairs[i];
}

// error[out-of-bounds] <<<1, 2>>>(4)
__global__ void input_sticks_out(int *data, int *unset, int n)
{
    for (int i = 0; i < n; i++)
        data[threadIdx.x] += ((long long *)seven)[i];
}

// clean <<<1, 1>>>(2)
// error[out-of-bounds] <<<1, 1>>>(3)
// error[out-of-bounds] <<<1, 1>>>(3) --check out-of-bounds
__global__ void triples_stick_out(int *data, int *unset, int n)
{
    for (int i = 0; i < n; i++)
        ((int3 *)seven)[i] = ((int3 *)data)[i];
}

// clean <<<1, 2>>>(256)
// error[out-of-bounds] <<<1, 2>>>(257)
// error[out-of-bounds] <<<1, 2>>>(257) --check out-of-bounds
__global__ void atomics_run_off(int *data, int *unset, int n)
{
    for (int i = 0; i < n; i++)
        atomicAdd(&data[i], 1);
}

// clean <<<1, 1>>>(1024)
// error[out-of-bounds] <<<1, 1>>>(1027)
__global__ void ranges_run_off(int *data, int *unset, int n)
{
    memset(unset, 1, n);
    memcpy(data, unset, n);
}

// error[out-of-bounds] <<<1, 1>>>(256) --print data[0:1]
__global__ void bad_read_gives_zero(int *data, int *unset, int n)
{
    data[0] = data[n] + 7;
}

// clean <<<1, 32>>>(0)
// error[out-of-bounds] <<<1, 64>>>(0)
// error[out-of-bounds] <<<1, 1>>>(-1)
// error[out-of-bounds] <<<1, 1>>>(100000)
// warning[out-of-bounds] <<<1, 1>>>(32) --cc 1.3 --print data[0:1]
__global__ void static_shared(int *data, int *unset, int n)
{
    __shared__ int tile[32];
    tile[n + (int)threadIdx.x] = 5;
    __syncthreads();
    if (n == 32)
        data[0] = tile[n];
}

// clean <<<1, 64>>>(0) --shmem 256
// error[out-of-bounds] <<<1, 64>>>(0) --shmem 255
// error[out-of-bounds] <<<1, 64>>>(0) --shmem 64
// error[out-of-bounds] <<<1, 48>>>(0) --shmem 100
// error[out-of-bounds] <<<1, 64>>>(0)
// error[out-of-bounds] <<<1, 1>>>(100000) --shmem 64
__global__ void dynamic_shared(int *data, int *unset, int n)
{
    extern __shared__ float cells[];
    cells[n + threadIdx.x] = 1;
}

// clean <<<1, 1>>>(3)
// error[out-of-bounds] <<<1, 1>>>(4)
// error[out-of-bounds] <<<1, 1>>>(-1)
__global__ void local_array(int *data, int *unset, int n)
{
    int own[4] = {1, 2, 3, 4};
    data[0] = own[n];
}

__device__ void put_pair(int *to, int at)
{
    *(long long *)(to + at) = 1;
}

// clean <<<1, 1>>>(2)
// error[out-of-bounds] <<<1, 1>>>(4)
// error[out-of-bounds] <<<1, 1>>>(-2)
// error[misaligned] <<<1, 1>>>(1)
// error[misaligned] <<<1, 1>>>(1) --cc 1.3
__global__ void local_through_pointer(int *data, int *unset, int n)
{
    __align__(8) int own[5] = {};
    put_pair(own, n);
    data[0] = own[2];
}

__constant__ short weights[3];
__device__ int lone;

// error[out-of-bounds] <<<1, 1>>>(3)
__global__ void variables_run_off(int *data, int *unset, int n)
{
    data[0] = weights[n];
    (&lone)[n] = 1;
}

struct Record {
    int before, items[4], after[4];
};

// clean <<<1, 1>>>(3)
// error[out-of-bounds] <<<1, 1>>>(4)
// error[out-of-bounds] <<<1, 1>>>(-1)
// error[out-of-bounds] <<<1, 1>>>(300)
__global__ void member_of_global(int *data, int *unset, int n)
{
    ((Record *)data)->items[n] = 1;
}

// error[out-of-bounds] <<<1, 1>>>(6)
__global__ void members_of_variables(int *data, int *unset, int n)
{
    __shared__ Record common;
    Record own = {};
    common.after[2] = 0;
    atomicAdd(&common.items[n], 1);
    data[0] = own.items[n];
}

// clean <<<1, 1>>>(3)
// warning[out-of-bounds] <<<1, 1>>>(4)
// warning[out-of-bounds] <<<1, 1>>>(-1)
__global__ void into_another_row(int *data, int *unset, int n)
{
    __shared__ int rows[3][4];
    rows[blockDim.x][n] = 1;
    data[0] = rows[blockDim.x][n];
}

// clean <<<1, 1>>>(8)
// error[misaligned] <<<1, 1>>>(10) --print data[0:4]
// error[misaligned] <<<1, 1>>>(1022)
// error[misaligned] <<<1, 1>>>(10) --check misaligned
// warning[misaligned] <<<1, 1>>>(10) --cc 1.3 --print data[0:4]
__global__ void misaligned_global(int *data, int *unset, int n)
{
    data[0] = data[1] + 1;
    *(int *)((char *)data + n) = 7;
    unset[0] = *(int *)((char *)data + n);
}

// error[misaligned] <<<1, 1>>>(2)
// warning[misaligned] <<<1, 1>>>(2) --cc 1.3 --print data[0:1]
__global__ void misaligned_shared(int *data, int *unset, int n)
{
    __shared__ int words[2];
    words[0] = words[1] = 0;
    *(int *)((char *)words + n) = 1;
    data[0] = words[0];
}

// error[misaligned] <<<1, 2>>>(2)
__global__ void misaligned_atomic(int *data, int *unset, int n)
{
    atomicAdd(data, 1);
    atomicAdd((int *)((char *)data + n * threadIdx.x), 1);
}

// clean <<<1, 1>>>(4)
// error[misaligned] <<<1, 1>>>(2)
__global__ void misaligned_vector(int *data, int *unset, int n)
{
    data[0] = 1;
    *(int4 *)(data + n) = make_int4(1, 2, 3, 4);
}

__device__ void set_item(Record *record, int at)
{
    record->items[at] = 1;
}

// error[out-of-bounds] <<<1, 2>>>(4)
// error[null-pointer] <<<1, 1>>>(5)
__global__ void member_through_pointer(int *data, int *unset, int n)
{
    Record own = {};
    set_item(n == 4 ? &own : NULL, n);
}

// error[out-of-bounds] <<<1, 1>>>(1)
__global__ void one_struct_too_many(int *data, int *unset, int n)
{
    __shared__ Record only;
    (&only)[n].before = 1;
}

// error[out-of-bounds] <<<1, 1>>>(2)
__global__ void row_too_many(int *data, int *unset, int n)
{
    __shared__ float2 rows[2][3];
    rows[n][1] = make_float2(0, 0);
}

// error[out-of-bounds] <<<1, 1>>>(4) --shmem 8
__global__ void second_name_of_dynamic_shared(int *data, int *unset, int n)
{
    extern __shared__ float cells[];
    extern __shared__ short halves[];
    cells[0] = 1;
    halves[n] = 1;
}

// What could not be read is copied as zeros.
// error[out-of-bounds] <<<1, 1>>>(8)
__global__ void copies_from_outside(int *data, int *unset, int n)
{
    memcpy(unset, data + 255, n);
    data[0] = unset[1] + 1;
}

// clean <<<1, 2>>>(512)
// error[out-of-bounds] <<<1, 2>>>(513)
__global__ void shorts_run_off(int *data, int *unset, int n)
{
    for (int i = threadIdx.x; i < n; i += 2)
        ((short *)data)[i] += 1;
}

// Capability 1.x tolerates an overrun in shared memory alone.
// error[out-of-bounds] <<<1, 1>>>(256) --cc 1.3 --print unset[0:1]
__global__ void global_on_the_first_cards(int *data, int *unset, int n)
{
    data[n] = 5;
    unset[0] = data[n];
}
