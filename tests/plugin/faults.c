/* Each kernel has one fault, on the line that names it, when p has 8 elements and n is 4. */
#include <cuemu/kernel.h>

struct bits {
    int first;
    unsigned low : 3, high : 9;
};

static const int table[4] = {1, 2, 3, 4};

__device__ void set(int *to, int index)
{
    to[index] = 1; /* local_pointer */
}

__device__ void set_fifth(int *to)
{
    to[4] = 1; /* local_constant */
}

__device__ int4 twice(int4 v)
{
    return make_int4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
}

__device__ int descend(int depth)
{
    volatile char room[400000];
    room[0] = 1;
    return depth ? descend(depth - 1) + room[0] : 0;
}

/* NOLINTBEGIN(readability-non-const-parameter): every kernel takes the same arguments */
#define KERNEL(name) __global__ void name(int *p, int n)

KERNEL(local_index)
{
    int own[4] = {0};
    own[n] = 1; /* local_index */
    *p = own[0];
}

KERNEL(local_pointer)
{
    int own[4] = {0};
    set(own, n);
    *p = own[0];
}

KERNEL(local_constant)
{
    int own[4] = {n};
    set_fifth(own);
    *p = own[0];
}

KERNEL(const_table)
{
    *p = table[n]; /* const_table */
}

KERNEL(call_argument)
{
    *p = twice(((int4 *)p)[n - 2]).x; /* call_argument */
}

KERNEL(call_result)
{
    ((int4 *)p)[n - 2] = twice(make_int4(1, 2, 3, 4)); /* call_result */
}

KERNEL(bit_field)
{
    ((struct bits *)p)[n].high = 1; /* bit_field */
}

KERNEL(maths_result)
{
    frexpf((float)n, p + 8); /* maths_result */
}

KERNEL(member)
{
    ((int4 *)(p + 1))->y = n; /* member */
}

KERNEL(shared_cast)
{
    __shared__ __align__(16) int tile[8];
    *(int4 *)&tile[1] = make_int4(*p, n, n, n); /* shared_cast */
}

KERNEL(by_zero)
{
    p[n] = 1 / p[0]; /* by_zero */
}

KERNEL(endless)
{
    for (unsigned i = 0; i != 3; i += n) /* endless */
        ;
    *p = 1;
}

KERNEL(deep)
{
    *p = descend(100 * n);
}

KERNEL(trapped)
{
    if (*p < n)
        __builtin_trap(); /* trapped */
}
/* NOLINTEND(readability-non-const-parameter) */
