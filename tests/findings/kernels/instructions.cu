/* Arithmetic that is written in PTX has the findings of the source's. */

// warning[arithmetic] <<<1, 4>>>(0)
// clean <<<1, 4>>>(1)
__global__ void ptx_divides(int *data, int *unset, int n)
{
    long long rest;
    asm("div.s32 %0, 100, %1;" : "=r"(data[threadIdx.x]) : "r"(n + threadIdx.x));
    asm("rem.u64 %0, 100, %1;" : "=l"(rest) : "l"(n + 3LL - threadIdx.x));
    data[4 + threadIdx.x] = rest;
}

// warning[nan] <<<1, 1>>>(0) --check nan
// clean <<<1, 1>>>(2) --check nan
__global__ void ptx_leaves_the_finite(int *data, int *unset, int n)
{
    const float x = n;
    asm("lg2.approx.ftz.f32 %0, %1;" : "=r"(data[0]) : "f"(x));
    asm("div.rn.f32 %0, %1, %1;" : "=r"(data[1]) : "f"(x));
    asm("add.rz.f32 %0, %1, 1.0;" : "=r"(data[2]) : "r"(data[1]));
    asm("fma.rn.ftz.f32 %0, %1, 2e38, 2e38;" : "=r"(data[3]) : "f"(2 - x));
    asm("mul.f16x2 %0, %1, %1;" : "=r"(data[4]) : "r"(0x5c003c00 >> n));
}
