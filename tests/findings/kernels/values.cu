// Assertions, arithmetic and printf.
#include <assert.h>
#include <stdio.h>

// clean <<<1, 4>>>(4)
// error[assert] <<<1, 4>>>(2) --print data[0:4]
__global__ void asserts(int *data, int *unset, int n)
{
    assert(threadIdx.x < n);
    data[threadIdx.x] = 1;
}

// warning[arithmetic] <<<1, 1>>>(0) --print data[0:2]
__global__ void divides(int *data, int *unset, int n)
{
    data[0] = 7 / n;
    data[1] = 7u % n;
}

// clean <<<1, 1>>>(0)
// warning[nan] <<<1, 1>>>(0) --check all,nan
// warning[nan] <<<1, 1>>>(1) --check all,nan
__global__ void leaves_the_finite(int *data, int *unset, int n)
{
    *(float *)unset = n / (float)data[0];
}

#define EIGHT(x) x, x, x, x, x, x, x, x

// warning[format] <<<1, 1>>>(0)
// warning[format] <<<1, 1>>>(1)
// warning[format] <<<1, 1>>>(2)
// warning[format] <<<1, 1>>>(3)
// warning[format] <<<1, 1>>>(4)
// warning[format] <<<1, 1>>>(5)
__global__ void prints(int *data, int *unset, int n)
{
    if (n == 0)
        printf("%d %d\n", n);
    if (n == 1)
        printf("%f\n", n);
    if (n == 2)
        printf("%lld\n", n);
    if (n == 3)
        printf("100%y\n");
    if (n == 4)
        printf("%d\n", n, n);
    if (n == 5)
        printf("%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d\n", EIGHT(n),
               EIGHT(n), EIGHT(n), EIGHT(n), n);
}

// error[out-of-bounds] <<<1, 1>>>(0)
__global__ void prints_an_unended_string(int *data, int *unset, int n)
{
    data[255] = 0x21212121;
    printf("%s\n", (char *)&data[255]);
}

// error[uninitialized] <<<1, 1>>>(0)
__global__ void prints_an_unset_string(int *data, int *unset, int n)
{
    printf("%.1s\n", (char *)unset);
}
