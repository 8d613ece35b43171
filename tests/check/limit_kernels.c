/* Launches that reach the limits of what the checks can record. */
#include <cuemu/kernel.h>

struct record {
    int set, unset;
};

__global__ void fences_for_ever(int *out)
{
    for (;; ++*out)
        __threadfence();
}

__global__ void copies_record(struct record *to, const struct record *from)
{
    *to = *from;
}

/* Each of these variables has a warning of its own. */
#define RAISE(name)                                                                                \
    __shared__ int(name);                                                                          \
    (name) = 1;
#define TIMES_4(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define RAISE_4(name) RAISE(name##0) RAISE(name##1) RAISE(name##2) RAISE(name##3)
#define RAISE_16(name) RAISE_4(name##0) RAISE_4(name##1) RAISE_4(name##2) RAISE_4(name##3)
#define RAISE_64(name) RAISE_16(name##0) RAISE_16(name##1) RAISE_16(name##2) RAISE_16(name##3)
#define RAISE_256(name) RAISE_64(name##0) RAISE_64(name##1) RAISE_64(name##2) RAISE_64(name##3)

__global__ void fails_after_many_warnings(int *out)
{
    TIMES_4(RAISE_256, flag)
    __syncthreads();
    out[threadIdx.x] = 1;
    out[threadIdx.x + 2] = 1;
}
