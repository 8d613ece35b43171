/* Which products ptxas fuses with their sums. Each case prints hashes of its two results. */
#include <stdio.h>

enum { THREADS = 256, INPUTS = 4, OUTPUTS = 2 };

/* The inputs are a, b, c and e, and the results d and s. */
#define DECLARE(bits)                                                                              \
    "{ .reg .b" #bits " a, b, c, e, d, s, t, u; .reg .pred p; mov.b" #bits " s, 0; "
#define FROM(convert) convert " a, %2;" convert " b, %3;" convert " c, %4;" convert " e, %5;"
#define FROM_PAIRS(convert)                                                                        \
    convert " a, %2, %3;" convert " b, %3, %4;" convert " c, %4, %5;" convert " e, %5, %2;"
#define TO(convert) convert " %0, d;" convert " %1, s; }"

#define IN_f32(text) DECLARE(32) FROM("mov.b32") text TO("mov.b32")
#define IN_f64(text)                                                                               \
    DECLARE(64)                                                                                    \
    FROM("cvt.f64.f32") "div.rn.f64 a, a, 3.0;" text "mov.b64 {%0, _}, d; mov.b64 {%1, _}, s; }"
#define IN_f16(text) DECLARE(16) FROM("cvt.rn.f16.f32") text TO("cvt.f32.f16")
#define IN_bf16(text) DECLARE(16) FROM("cvt.rn.bf16.f32") text TO("cvt.f32.bf16")
#define IN_f16x2(text) DECLARE(32) FROM_PAIRS("cvt.rn.f16x2.f32") text TO("mov.b32")

/* clang-format off */
#define COMMON(X, T)                                                                               \
    X(plain, T, "mul." #T " t, a, b; add." #T " d, t, c;")                                         \
    X(product_rn, T, "mul.rn." #T " t, a, b; add." #T " d, t, c;")                                 \
    X(sum_rn, T, "mul." #T " t, a, b; add.rn." #T " d, t, c;")                                     \
    X(minuend, T, "mul." #T " t, a, b; sub." #T " d, t, c;")                                       \
    X(subtrahend, T, "mul." #T " t, a, b; sub." #T " d, e, t;")                                    \
    X(negated, T, "mul." #T " t, a, b; neg." #T " t, t; add." #T " d, e, t;")                      \
    X(stored, T, "mul." #T " s, a, b; add." #T " d, s, c;")                                        \
    X(twice, T, "mul." #T " t, a, b; add." #T " d, t, c; sub." #T " s, t, e;")                     \
    X(first, T, "mul." #T " t, a, b; mul." #T " u, c, e; add." #T " d, t, u;")                     \
    X(second, T, "mul." #T " t, a, b; mul." #T " u, c, e; add." #T " d, u, t;")                    \
    X(difference, T, "mul." #T " t, a, b; mul." #T " u, c, e; sub." #T " d, u, t;")                \
    X(fewer_uses, T, "mul." #T " t, a, b; mul." #T " u, c, e; add." #T " d, t, u; add." #T " s, t, e;") \
    X(factor_changed, T, "mul." #T " t, a, b; add." #T " a, e, e; add." #T " d, t, a;")

#define FLUSHING(X, T)                                                                             \
    X(both_ftz, T, "mul.ftz." #T " t, a, b; add.ftz." #T " d, t, c;")                              \
    X(product_ftz, T, "mul.ftz." #T " t, a, b; add." #T " d, t, c;")                               \
    X(sum_ftz, T, "mul." #T " t, a, b; add.ftz." #T " d, t, c;")                                   \
    X(product_sat, T, "mul.sat." #T " t, a, b; add." #T " d, t, c;")                               \
    X(sum_sat, T, "mul." #T " t, a, b; add.sat." #T " d, t, c;")

#define CASES(X)                                                                                   \
    COMMON(X, f32) COMMON(X, f64) COMMON(X, f16) COMMON(X, f16x2) COMMON(X, bf16)                  \
    FLUSHING(X, f32) FLUSHING(X, f16)                                                              \
    X(moved, f32, "mul.f32 t, a, b; mov.b32 u, t; add.f32 d, u, c;")                               \
    X(absolute, f32, "mul.f32 t, a, b; abs.f32 t, t; add.f32 d, t, c;")                            \
    X(guarded, f32, "mul.f32 t, a, b; setp.gt.f32 p, e, 0.0; mov.b32 d, e; @p add.f32 d, t, c;")   \
    X(divided, f32, "mul.f32 t, a, b; div.rn.f32 s, e, a; add.f32 d, t, s;")                       \
    X(divided_fast, f32, "mul.f32 t, a, b; div.full.f32 s, e, 2.0; add.f32 d, t, s;")              \
    X(reciprocal_fast, f32, "mul.f32 t, a, b; setp.gt.f32 p, e, 0.0; selp.f32 s, 2.0, 4.0, p;"     \
                            "rcp.approx.f32 s, s; add.f32 d, t, s;")
/* clang-format on */

#define KERNEL(name, T, text)                                                                      \
    __global__ void name##_##T(const float *in, float *out)                                        \
    {                                                                                              \
        in += INPUTS * threadIdx.x;                                                                \
        out += OUTPUTS * threadIdx.x;                                                              \
        asm(IN_##T(text)                                                                           \
            : "=f"(out[0]), "=f"(out[1])                                                           \
            : "f"(in[0]), "f"(in[1]), "f"(in[2]), "f"(in[3]));                                     \
    }
CASES(KERNEL)

static void run(const char *name, void (*kernel)(const float *, float *), const float *in,
                float *out)
{
    unsigned results[THREADS * OUTPUTS], hashes[OUTPUTS] = {0};
    kernel<<<1, THREADS>>>(in, out);
    cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    for (int i = 0; i < THREADS * OUTPUTS; i++)
        hashes[i % OUTPUTS] = (hashes[i % OUTPUTS] ^ hashes[i % OUTPUTS] >> 15) * 31 + results[i];
    printf("%s %08x %08x\n", name, hashes[0], hashes[1]);
}

int main()
{
    float inputs[THREADS * INPUTS], *in, *out;
    unsigned state = 1;
    for (float &input : inputs)
        input = (float)(int)(state = state * 1664525 + 1013904223) * 0x1.4p-31f;
    cudaMalloc(&in, sizeof inputs);
    cudaMalloc(&out, THREADS * OUTPUTS * sizeof *out);
    cudaMemcpy(in, inputs, sizeof inputs, cudaMemcpyHostToDevice);
#define RUN(name, T, text) run(#name " " #T, name##_##T, in, out);
    CASES(RUN)
    cudaFree(in);
    cudaFree(out);
}
