// expect: clean
// Correct. The host's rounding mode and flush-to-zero bits must not reach a kernel.
#include <cfenv>
#include <cstdio>
#include <xmmintrin.h>
__global__ void compute(float one, float three, float tiny, unsigned *out)
{
    out[0] = __float_as_uint(one / three);
    out[1] = __float_as_uint(tiny * 0.0625f);
}
static void show(unsigned *d)
{
    unsigned h[2];
    compute<<<1, 1>>>(1, 3, 0x1p-126f, d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("%08x %08x\n", h[0], h[1]);
}
int main()
{
    unsigned *d;
    cudaMalloc(&d, 8);
    show(d);
    fesetround(FE_DOWNWARD);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    show(d);
    return 0;
}
