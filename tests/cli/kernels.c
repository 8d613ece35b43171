/* Kernels with every kind of parameter, for the suites of the command line. */
#include <cuemu/kernel.h>

enum mode { MODE_ADD, MODE_SCALE = 5 };

struct view {
    int n;
    const float *data;
    float2 ends;
    short taps[3];
    enum mode mode;
    unsigned small : 3;
    union {
        int whole;
        float real;
    };
};

struct item {
    char tag;
    double weight;
};

struct node {
    int value;
    struct node *next;
};

__constant__ float weights[4] = {9, 9, 9, 9};
__device__ int last_block;
__device__ int *cursor;
const int fixed[2] = {1, 2};

__global__ void add(float *out, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] + 1;
}
CUEMU_DEFAULTS(add, "out=empty:4 in=iota:4 n=4");

__global__ void scalars(double *out, signed char c, unsigned u, long long l, float f, _Bool b)
{
    out[0] = c, out[1] = u, out[2] = l, out[3] = f, out[4] = b;
}
CUEMU_DEFAULTS(scalars, "out=empty:5 c=0 u=0 l=0 f=0 b=0");

__global__ void unpack(float *out, struct view v)
{
    out[0] = v.data[v.n - 1], out[1] = v.ends.y, out[2] = v.taps[2];
    out[3] = v.mode, out[4] = v.small, out[5] = v.real;
}

__global__ void keep(float4 *vectors, struct item *items, void *raw, int **rows, struct node *list)
{
    if (list && !vectors && !items && !raw)
        list->value = list->next->value + rows[1][0];
}
CUEMU_DEFAULTS(keep, "vectors=null items=null raw=null rows=null list=null");

__global__ void weigh(float *out)
{
    out[threadIdx.x] = weights[threadIdx.x] * fixed[threadIdx.x % 2];
    if (threadIdx.x == 0 && cursor)
        last_block = *cursor;
}
CUEMU_DEFAULTS(weigh, "out=empty:4 weights=1,2");

__global__ void ticket(int *order, int *counter)
{
    order[blockIdx.x] = atomicAdd(counter, 1);
    atomicExch(&last_block, blockIdx.x);
}
CUEMU_DEFAULTS(ticket, "order=empty:4 counter=0");

__global__ void unlucky(int *out, int *counter)
{
    if (atomicAdd(counter, 1) == 0 && blockIdx.x > 0)
        out[4] = 1;
}
CUEMU_DEFAULTS(unlucky, "out=zeros:4 counter=0");

__global__ void chatter(void)
{
    printf("block %d\n", blockIdx.x);
}
