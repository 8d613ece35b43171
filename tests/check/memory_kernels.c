/* Accesses that go wrong by as much as their arguments say. */
#include <cuemu/kernel.h>

#include <stdlib.h>
#include <string.h>

#define GLOBAL_ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int *table_pointer = &table[1];

struct record {
    int set, unset;
};

__global__ void store_at(int *out, long long index)
{
    out[index + GLOBAL_ID] = 7; // store
}

__global__ void divide_by_loaded(const int *in, int *out, int index)
{
    out[100 / in[index] + 1] = 1; // load
}

__global__ void shared_at(int *out, int index)
{
    __shared__ int first[3];
    __shared__ int second[3];
    second[0] = 5;
    first[index] = 9; // shared
    *out = second[0];
}

__global__ void constant_at(int *out, int index, int write)
{
    if (write)
        *table_pointer = 1;                             // constant store
    *out = table[index] + (table_pointer == &table[1]); // constant
}

static __device__ int element(const int *array, int index)
{
    return array[index]; // through pointer
}

__global__ void local_at(int *out, int direct, int indirect)
{
    const int before[4] = {direct, 1, 2, 3};
    const int values[4] = {direct, 10, 20, 30};
    *out = values[direct]; // local
    *out += element(values, indirect) + element(before, 1);
}

__global__ void vector_at(char *bytes, int offset)
{
    *(int4 *)(bytes + offset) = make_int4(1, 2, 3, 4); // vector
}

__global__ void add_one(const int *in, int *out)
{
    out[GLOBAL_ID] = in[GLOBAL_ID] + 1; // use
}

__global__ void copy_through_tile(const int *in, int *out, int filled)
{
    __shared__ int tile[8];
    if (GLOBAL_ID < filled)
        tile[GLOBAL_ID] = in[GLOBAL_ID];
    __syncthreads();
    out[GLOBAL_ID] = tile[GLOBAL_ID]; // tile
}

__global__ void copy_record(struct record *records, int *out, int use_unset)
{
    records[0].set = 1;
    records[1] = records[0];
    memcpy(&records[2], &records[1], sizeof *records);
    *out = 1 + (use_unset ? records[2].unset : records[2].set); // member
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): these are the bugs to be found
__global__ void heap(int *out, int index, int frees)
{
    int *const block = malloc(2 * sizeof *block); // allocated
    block[0] = block[1] = 3;
    for (int i = 0; i < frees; i++)
        free(block);                         // freed
    *out = frees > 1 ? 0 : block[index] + 1; // heap
}
// NOLINTEND(clang-analyzer-unix.Malloc)

// NOLINTBEGIN(clang-analyzer-*)
__global__ void exhausts_heap(void)
{
    *(int *)malloc(64 << 20) = 1; // no room
}

__global__ void shares_local(int *out, unsigned reader)
{
    __shared__ int *pointer;
    int mine[2] = {5, 6};
    if (threadIdx.x == 3)
        pointer = &mine[1];
    __syncthreads();
    if (threadIdx.x == reader)
        *out = *pointer; // foreign
    __syncthreads();
}

__global__ void shares_parameter(int *out, const __grid_constant__ int value)
{
    __shared__ const int *pointer;
    if (threadIdx.x == 3)
        pointer = &value;
    __syncthreads();
    out[threadIdx.x] = *pointer;
    __syncthreads();
}
// NOLINTEND(clang-analyzer-*)

static __device__ __noinline__ int peek(const void *pointer, int bytes)
{
    return bytes == 1 ? *(const char *)pointer : *(const int *)pointer;
}

__global__ void passes_parameter(int *out, const int value)
{
    const char a = (char)threadIdx.x % 2, b = a, c = a, d = a;
    out[threadIdx.x] = peek(&value, 4) + peek(&a, 1) - peek(&b, 1) + peek(&c, 1) - peek(&d, 1);
}

__global__ void sums_up(int *out, const char *bytes, int step, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++, bytes += step)
        sum += *(const int *)bytes; // in a loop
    *out = sum;
}

static __device__ int descend(int depth)
{
    return depth ? 1 + descend(depth - 1) : 0; // recursion
}

__global__ void recurse(int *out, int depth)
{
    out[GLOBAL_ID] = descend(depth);
}

__global__ void call_at(int (*function)(int), int *out)
{
    *out = function(1); // call
}

__global__ void count_up(int *out, int stride, int with_barrier)
{
    for (int i = 0; i != 101; i += stride) // loop
        if (with_barrier)
            __syncthreads();
    out[GLOBAL_ID] = 1;
}

__global__ void print_wrongly(int which)
{
    if (which == 0)
        printf("%5.2f|%-4s|%lld|%hhu|%%|%*d\n", 1.5, "ab", -1LL, 258, 3, 7);
    const char *const formats[] = {"", "%f", "%d %d", "%lld", "none"};
    if (which)
        printf(formats[which], which); // format
}

__global__ void divide(int *out, int by, float x)
{
    out[0] = 7 / by;                  // divide
    out[1] = x / (float)(by - 1) > 0; // not finite
}

__global__ void moves_at(int *to, const int *from, int form)
{
    __shared__ struct {
        int cells[2], after[2];
    } holder;
    if (form == 0)
        *to = *from; // moves
    else if (form == 1)
        memcpy(to, from, threadIdx.x + 16); // moves range
    else
        holder.after[0] = 1, holder.cells[form + 1] = holder.cells[form] + 1; // moves member
}
