// expect: clean
// Inline PTX as libraries write it: scoped registers, predicates, labels, a carry that crosses
// statements, conversions.
#include <cstdint>
#include <cstdio>

__global__ void forms(const uint32_t *in, uint32_t *out, int count)
{
    __shared__ uint32_t total;
    uint32_t t = threadIdx.x, x = in[t], y = in[63 - t], *mine = out + t * 10;
    if (t == 0)
        total = 0;
    __syncthreads();
    uint32_t low, high;
    asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(low) : "r"(x), "r"(y));
    asm volatile("madc.hi.u32 %0, %1, %2, 7;" : "=r"(high) : "r"(x), "r"(y));
    mine[0] = low, mine[1] = high;
    uint32_t scan = x & 255;
    for (int offset = 1; offset < 32; offset *= 2)
        asm volatile("{ .reg .b32 other; .reg .pred inside;\n"
                     "  shfl.sync.up.b32 other|inside, %0, %1, 0, -1;\n"
                     "  @inside add.u32 %0, %0, other; }"
                     : "+r"(scan)
                     : "r"(offset));
    mine[2] = scan;
    uint32_t guarded = 77; // the address is out of range just where the predicate is false
    asm volatile("{ .reg .pred p; setp.lt.s32 p, %2, %3; @p ld.global.u32 %0, [%1+128]; }"
                 : "+r"(guarded)
                 : "l"(in + t), "r"(t + 32), "r"(count));
    mine[3] = guarded;
    uint32_t steps = 0;
    asm volatile(
        "{ .reg .pred more; .reg .b32 v; or.b32 v, %1, 1;\n"
        "AGAIN: shr.u32 v, v, 3; add.u32 %0, %0, 1; setp.ne.u32 more, v, 0; @more bra AGAIN; }"
        : "+r"(steps)
        : "r"(x >> t % 32));
    mine[4] = steps;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(mine[5]) : "f"(x / 7e4f), "f"(-(float)(y % 999) / 3));
    asm("cvt.rni.sat.s8.f32 %0, %1;" : "=r"(mine[6]) : "f"((float)((int)(x % 600) - 300) / 2));
    asm("dp4a.s32.u32 %0, %1, %2, %3;" : "=r"(mine[7]) : "r"(x), "r"(y), "r"(t));
    asm("{ .reg .b16 a, b; mov.b32 {a, b}, %1; max.s16 a, a, b; mul.wide.s16 %0, a, b; }"
        : "=r"(mine[8])
        : "r"(x));
    asm volatile("red.shared.add.u32 [%0], %1;" ::"r"((uint32_t)__cvta_generic_to_shared(&total)),
                 "r"(x)
                 : "memory");
    __syncthreads();
    mine[9] = total;
}

int main()
{
    uint32_t in[64], out[640], *dIn, *dOut;
    for (uint32_t i = 0; i < 64; i++)
        in[i] = (i + 1) * 2654435761u;
    cudaMalloc(&dIn, sizeof in), cudaMalloc(&dOut, sizeof out);
    cudaMemcpy(dIn, in, sizeof in, cudaMemcpyHostToDevice);
    forms<<<1, 64>>>(dIn, dOut, 64);
    printf("%s\n", cudaGetErrorName(cudaMemcpy(out, dOut, sizeof out, cudaMemcpyDeviceToHost)));
    for (int form = 0; form < 10; form++) {
        unsigned hash = 0;
        for (int t = 0; t < 64; t++)
            hash = hash * 31 + out[t * 10 + form];
        printf("%d %08x\n", form, hash);
    }
    return 0;
}
