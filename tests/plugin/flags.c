/* Each marked line lists the dataflow flags that its sites have, together. */
#include <cuemu/kernel.h>

struct pair {
    int valid, value, other;
};

__device__ int try_lock(int *lock)
{
    return atomicCAS(lock, 0, 1) == 0; /* flags: POLL */
}

__device__ int peek(const volatile int *flag)
{
    return *flag; /* flags: VOLATILE POLL */
}

__device__ unsigned swap_if(unsigned *at, unsigned expected, unsigned value)
{
    return atomicCAS(at, expected, value); /* flags: POLL */
}

__device__ float length(float4 v)
{
    return v.x + v.z;
}

__device__ float height(const float4 *v)
{
    return v->y * v->w;
}

__global__ void polls(volatile int *flag, int *lock, int *out)
{
    while (*flag == 0) /* flags: VOLATILE POLL */
        ;
    out[0] = flag[1] + flag[2]; /* flags: VOLATILE */
    if (flag[3] == 7)           /* flags: VOLATILE */
        out[1] = peek(flag);    /* flags: */
    for (int done = 0; !done;)
        if (atomicCAS(lock, 0, 1) == 0) /* flags: POLL */
            done = 1;
    while (!try_lock(lock))
        ;
    atomicExch(lock, 0);         /* flags: RESULT_UNUSED */
    out[atomicAdd(lock, 1)] = 1; /* flags: */
    for (int i = 0; i < 4; i++)
        out[i] = atomicAdd(lock, 1); /* flags: */
}

__global__ void seeds(double *sum, float *most, unsigned *word, const float *in)
{
    unsigned long long *bits = (unsigned long long *)sum;
    unsigned long long old = *bits, assumed; /* flags: CAS_SEED */
    do {
        assumed = old;
        old = atomicCAS(bits, assumed, __double_as_longlong(__longlong_as_double(assumed) + 1));
    } while (assumed != old);

    float seen = *most; /* flags: CAS_SEED */
    float wanted = *in; /* flags: */
    atomicCAS((int *)most, __float_as_int(seen), __float_as_int(wanted));

    unsigned before;
    do
        before = *word; /* flags: CAS_SEED */
    while (swap_if(word, before, before + 1) != before);
}

__global__ void spins(const int *flag, const int *count, int *out)
{
    while (flag[blockIdx.x] == 0) /* flags: PLAIN_SPIN */
        ;
    int sum = 0;
    for (int i = 0; i < *count; i++) /* flags: */
        sum += i;
    while (*flag == 0) /* flags: */
        *out = sum;
    for (const int *at = count; *at; at++) /* flags: */
        ;
}

__global__ void copies(int *out, const int *in, struct pair *to, const struct pair *from,
                       const float4 *points)
{
    int i = threadIdx.x;
    out[i] = in[i];          /* flags: COPY source */
    out[i] = in[i] + 1;      /* flags: */
    int held = in[i];        /* flags: COPY */
    out[i + 1] = held;       /* flags: source */
    int used = in[i];        /* flags: */
    out[used] = used;        /* flags: */
    out[in[i]] += 2;         /* flags: UPDATE */
    out[i] = out[i + 1] * 2; /* flags: */
    to[i] = from[i];         /* flags: COPY AGGREGATE source */

    struct pair some = from[i]; /* flags: AGGREGATE used=f */
    some.other = 1;
    if (some.valid)
        out[i] = some.value + some.other;
    out[i] = (int)length(points[i]); /* flags: AGGREGATE used=f0f */
    float4 point = points[i];        /* flags: AGGREGATE used=f0f0 */
    out[i] = (int)height(&point);
}
