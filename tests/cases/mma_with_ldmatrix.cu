// expect: race
// A tensor-core product staged by cp.async and read by ldmatrix. The fault: the loop waits for all
// but the newest copy group, which is right until the last step, when the newest group is the one
// that it reads.
#include <cstdint>
#include <cstdio>
#include <cuda_fp16.h>

const int M = 16, N = 8, K = 64, STEP = 16;

__device__ uint32_t sharedAddress(const void *p)
{
    return (uint32_t)__cvta_generic_to_shared(p);
}

__global__ void product(const half *a, const half *b, float *c)
{
    __shared__ __align__(16) half tileA[2][M][STEP], tileB[2][N][STEP];
    int lane = threadIdx.x;
    float d[4] = {0, 0, 0, 0};
    for (int step = -1; step < K / STEP; step++) {
        int next = step + 1, row = lane / 2, half8 = lane % 2 * 8;
        if (next < K / STEP) {
            asm volatile( // FAULT
                "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                    sharedAddress(&tileA[next % 2][row][half8])),
                "l"(a + row * K + next * STEP + half8));
            if (row < N)
                asm volatile( // FAULT
                    "cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(
                        sharedAddress(&tileB[next % 2][row][half8])),
                    "l"(b + row * K + next * STEP + half8));
            asm volatile("cp.async.commit_group;");
        }
#ifdef FIXED
        else
            asm volatile("cp.async.commit_group;");
#endif
        if (step < 0)
            continue;
        asm volatile("cp.async.wait_group %0;" ::"n"(1) : "memory");
        __syncthreads();
        uint32_t fa[4], fb[2];
        asm volatile( // FAULT
            "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
            : "=r"(fa[0]), "=r"(fa[1]), "=r"(fa[2]), "=r"(fa[3])
            : "r"(sharedAddress(&tileA[step % 2][lane % 16][lane / 16 * 8])));
        asm volatile( // FAULT
            "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
            : "=r"(fb[0]), "=r"(fb[1])
            : "r"(sharedAddress(&tileB[step % 2][lane % 8][lane / 8 % 2 * 8])));
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, "
                     "{%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                     : "r"(fa[0]), "r"(fa[1]), "r"(fa[2]), "r"(fa[3]), "r"(fb[0]), "r"(fb[1]));
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        c[(lane / 4 + i / 2 * 8) * N + lane % 4 * 2 + i % 2] = d[i];
}

static int valueA(int i)
{
    return (i * i + 3 * i) % 7 - 3;
}
static int valueB(int i)
{
    return (i * 5 + i / 9) % 9 - 4;
}

int main()
{
    static half a[M * K], b[N * K];
    static float c[M * N];
    for (int i = 0; i < M * K; i++)
        a[i] = __float2half((float)valueA(i));
    for (int i = 0; i < N * K; i++)
        b[i] = __float2half((float)valueB(i));
    half *dA, *dB;
    float *dC;
    cudaMalloc(&dA, sizeof a), cudaMalloc(&dB, sizeof b), cudaMalloc(&dC, sizeof c);
    cudaMemcpy(dA, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(dB, b, sizeof b, cudaMemcpyHostToDevice);
    product<<<1, 32>>>(dA, dB, dC);
    cudaError_t status = cudaMemcpy(c, dC, sizeof c, cudaMemcpyDeviceToHost);
    unsigned hash = 0, wrong = 0;
    for (int i = 0; i < M * N; i++) {
        int sum = 0;
        for (int k = 0; k < K; k++)
            sum += valueA(i / N * K + k) * valueB(i % N * K + k);
        wrong += c[i] != sum;
        hash = hash * 31 + (int)c[i];
    }
    printf("%s %08x wrong %u\n", cudaGetErrorName(status), hash, wrong);
    return 0;
}
