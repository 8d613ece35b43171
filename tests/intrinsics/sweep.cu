/* Runs every row of TABLE over edge values and random ones. It builds with nvcc too.
 *
 *     sweep record [all]   prints a hash of each exact row and the first results of each
 *                          approximate one, or with `all` every result
 *     sweep check FILE     holds this run to a recording, and prints each row's largest error
 */
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <stdio.h>

#ifndef TABLE
#define TABLE "sweep_table.h"
#endif

typedef unsigned long long u64;

enum match {
    BITS,
    VALUES,     /* as BITS, but all NaNs are alike */
    ULPS,       /* within a bound */
    ULPS_OF_ONE /* as ULPS, but a result below 1 is measured in ulps of 1 */
};

struct row {
    const char *name;
    match kind;
    double bound;
};

static const row rows[] = {
#define ROW(name, kind, bound, expression) {name, kind, bound},
#include TABLE
#undef ROW
};

/* The cases: each edge value, then random values, then each pair of edge values. */
enum { EDGES = 32, RANDOM = 1024, CASES = EDGES + RANDOM + EDGES * EDGES };
enum { SAMPLES = EDGES + 8, ROWS = sizeof rows / sizeof *rows };

struct operands {
    u64 longs[3];
    double doubles[3];
    unsigned words[3];
    float floats[3];
    __half2 halves[3];
    __nv_bfloat162 bfloats[3];
};

struct format {
    int exponent_bits, fraction_bits;
};

enum type { INTEGER, HALF, BFLOAT, FLOAT, DOUBLE };
static const format formats[] = {{0, 0}, {5, 10}, {8, 7}, {8, 23}, {11, 52}};

__device__ u64 results[ROWS][CASES];
__device__ type types[ROWS];

__device__ __noinline__ void keep(int row, type kind, u64 bits)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    results[row][index] = bits;
    if (index == 0)
        types[row] = kind;
}

#define HALF_BITS(a) ((unsigned)__half_as_ushort(a.y) << 16 | __half_as_ushort(a.x))
#define BFLOAT_BITS(a) ((unsigned)__bfloat16_as_ushort(a.y) << 16 | __bfloat16_as_ushort(a.x))

#define PUT(T, kind, bits)                                                                         \
    __device__ __noinline__ void put(int row, T a)                                                 \
    {                                                                                              \
        keep(row, kind, bits);                                                                     \
    }
PUT(int, INTEGER, (unsigned)a)
PUT(unsigned, INTEGER, a)
PUT(long, INTEGER, a)
PUT(long long, INTEGER, a)
PUT(u64, INTEGER, a)
PUT(float, FLOAT, __float_as_uint(a))
PUT(double, DOUBLE, __double_as_longlong(a))
PUT(__half, HALF, __half_as_ushort(a))
PUT(__nv_bfloat16, BFLOAT, __bfloat16_as_ushort(a))
PUT(__half2, INTEGER, HALF_BITS(a))
PUT(__nv_bfloat162, INTEGER, BFLOAT_BITS(a))

__global__ void sweep(const operands *in)
{
    in += blockIdx.x * blockDim.x + threadIdx.x;
    unsigned u = in->words[0], v = in->words[1], w = in->words[2];
    int i = u, j = v, k = w, whole = 0, row = 0;
    u64 m = in->longs[0], n = in->longs[1], o = in->longs[2];
    long long s = m, t = n;
    float x = in->floats[0], y = in->floats[1], z = in->floats[2], sine = 0, cosine = 0;
    double p = in->doubles[0], q = in->doubles[1], r = in->doubles[2];
    __half2 ha = in->halves[0], hb = in->halves[1], hc = in->halves[2];
    __nv_bfloat162 ba = in->bfloats[0], bb = in->bfloats[1], bc = in->bfloats[2];
    unsigned hu = HALF_BITS(ha), hv = HALF_BITS(hb), hw = HALF_BITS(hc);
    unsigned bu = BFLOAT_BITS(ba), bv = BFLOAT_BITS(bb), bw = BFLOAT_BITS(bc);
    bool high = false, low = false;
#define ROW(name, kind, bound, expression) put(row++, expression);
#include TABLE
}

static u64 next_random()
{
    static u64 state = 1;
    u64 bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static u64 integer_operand(int bits, int edge)
{
    const u64 top = 1ULL << (bits - 1);
    const u64 edges[EDGES] = {0,          1,          2,          7,
                              31,         32,         33,         63,
                              64,         255,        0x7fff,     0x8000,
                              0xffff,     65520,      0x7fffff,   0x800000,
                              0x1000001,  0x1010001,  0x7f7f7f7f, 0x80808080,
                              0x7fff8000, 0x00ff807f, top / 2,    top - 1,
                              top,        top + 1,    top + 1025, -1ULL,
                              -2ULL,      -7ULL,      -32768ULL,  -0x1000003ULL};
    if (edge >= 0)
        return edges[edge];
    u64 choice = next_random(), value = next_random() >> (choice & 1 ? 0 : choice / 4 % 64);
    return choice & 2 ? -value : value;
}

static u64 real_operand(type kind, int edge)
{
    const int shift = formats[kind].fraction_bits, width = formats[kind].exponent_bits;
    const long long bias = (1 << (width - 1)) - 1, limit = 2 * bias + 1;
    const u64 unit = 1ULL << shift, sign = unit << width, infinity = limit * unit;
    auto power = [=](long long e) { return min(max(bias + e, 0LL), limit - 1) * unit; };
    const u64 one = power(0), half = unit / 2;
    const u64 edges[EDGES] = {0,
                              sign,
                              1,
                              sign + unit - 1,
                              unit,
                              power(-25),
                              power(-24) + half,
                              power(-1) - 1,
                              power(-1),
                              sign + power(-1),
                              one - 1,
                              one,
                              one + 1,
                              sign + one,
                              one + half,
                              power(1),
                              sign + power(1) + half / 2,
                              power(1) + half,
                              power(7),
                              power(8) - half / 128,
                              power(16) - unit / 2048,
                              power(24) + 1,
                              power(31),
                              sign + power(31) + 1,
                              power(32),
                              power(63),
                              infinity - 1,
                              sign + infinity - unit,
                              infinity,
                              sign + infinity,
                              infinity + half,
                              sign + infinity + half + 5};
    if (edge >= 0)
        return edges[edge];
    u64 choice = next_random(), bits = next_random() & (sign | (unit - 1));
    const long long spread = choice % 4 == 0 ? bias : choice % 4 == 1 ? 34 : 5;
    return bits | power((long long)(choice / 4 % (2 * spread + 1)) - spread);
}

template <class T> static void set(T &to, u64 bits)
{
    memcpy((void *)&to, &bits, sizeof to);
}

static u64 pair_operand(type kind, int edge)
{
    u64 low = real_operand(kind, edge);
    return real_operand(kind, -1) << 16 | low;
}

static operands make_case(int index)
{
    operands made;
    const int pair = index - EDGES - RANDOM;
    const int edges[3] = {index % EDGES, pair < 0 ? (7 * index + 11) % EDGES : pair / EDGES,
                          (int)(next_random() % EDGES)};
    for (int i = 0; i < 3; i++) {
        int edge = index >= EDGES && pair < 0 ? -1 : edges[i];
        set(made.longs[i], integer_operand(64, edge));
        set(made.words[i], integer_operand(32, edge));
        set(made.doubles[i], real_operand(DOUBLE, edge));
        set(made.floats[i], real_operand(FLOAT, edge));
        set(made.halves[i], pair_operand(HALF, edge));
        set(made.bfloats[i], pair_operand(BFLOAT, edge));
    }
    return made;
}

static u64 host_results[ROWS][CASES];
static type host_types[ROWS];

static bool run()
{
    static operands cases[CASES];
    for (int i = 0; i < CASES; i++)
        cases[i] = make_case(i);
    operands *in;
    cudaMalloc(&in, sizeof cases);
    cudaMemcpy(in, cases, sizeof cases, cudaMemcpyHostToDevice);
    sweep<<<CASES / 32, 32>>>(in);
    cudaMemcpyFromSymbol(host_results, results, sizeof results);
    cudaMemcpyFromSymbol(host_types, types, sizeof types);
    cudaFree(in);
    return cudaGetLastError() == cudaSuccess;
}

static long double value_of(format f, u64 bits)
{
    const int limit = (1 << f.exponent_bits) - 1, exponent = bits >> f.fraction_bits & limit;
    const u64 unit = 1ULL << f.fraction_bits, fraction = bits & (unit - 1);
    long double magnitude = ldexpl(exponent ? unit + fraction : fraction,
                                   max(exponent, 1) - limit / 2 - f.fraction_bits);
    if (exponent == limit && fraction)
        return NAN;
    return bits >> (f.exponent_bits + f.fraction_bits) ? -magnitude : magnitude;
}

/* Infinity counts as the number after the largest. A NaN is near only to a NaN. */
static double error_of(int row, u64 ours, u64 theirs)
{
    if (ours == theirs)
        return 0;
    if (rows[row].kind == BITS)
        return INFINITY;
    const format f = formats[host_types[row]];
    long double a = value_of(f, ours), b = value_of(f, theirs);
    if (isnan(a) || isnan(b) || rows[row].kind == VALUES)
        return isnan(a) && isnan(b) ? 0 : INFINITY;
    int least = rows[row].kind == ULPS_OF_ONE ? 0 : 2 - (1 << (f.exponent_bits - 1));
    return ldexpl(fabsl(a - b), f.fraction_bits - max(ilogbl(fmaxl(fabsl(a), fabsl(b))), least));
}

static unsigned hash_of(int row)
{
    u64 hash = 0;
    for (u64 bits : host_results[row]) {
        if (rows[row].kind == VALUES && isnan(value_of(formats[host_types[row]], bits)))
            bits = ~0ULL;
        hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15;
    }
    return rows[row].kind < ULPS ? hash >> 32 : 0;
}

static void record(bool all)
{
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    printf("%s, CUDA %d.%d\n", device.name, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    for (int row = 0; row < ROWS; row++) {
        printf("%s\t%x", rows[row].name, hash_of(row));
        for (int i = 0; i < (all ? CASES : rows[row].kind < ULPS ? 0 : SAMPLES); i++)
            printf(" %llx", host_results[row][i]);
        printf("\n");
    }
}

static bool check_row(int row, char *line)
{
    size_t length = strlen(rows[row].name);
    if (strncmp(line, rows[row].name, length) != 0 || line[length] != '\t') {
        printf("FAILED %s: the recording is of another table\n", rows[row].name);
        return false;
    }
    bool good = strtoul(line + length, &line, 16) == hash_of(row);
    double worst = 0;
    for (int i = 0, shown = 0; i < CASES && *line == ' '; i++) {
        u64 theirs = strtoull(line, &line, 16);
        double error = error_of(row, host_results[row][i], theirs);
        worst = fmax(worst, error);
        if (error > rows[row].bound && shown++ < 3)
            printf("  case %d: %llx, recorded %llx\n", i, host_results[row][i], theirs);
    }
    good = good && worst <= rows[row].bound;
    printf("%s %s %g\n", good ? "ok" : "FAILED", rows[row].name, ceil(worst));
    return good;
}

static int check(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return perror(path), 2;
    char *line = NULL;
    size_t size = 0;
    int matched = 0;
    for (int row = -1; row < ROWS && getline(&line, &size, file) > 0; row++)
        matched += row >= 0 && check_row(row, line);
    free(line);
    fclose(file);
    printf("%d of %d rows match\n", matched, (int)ROWS);
    return matched != ROWS;
}

int main(int argc, char **argv)
{
    bool recording = argc >= 2 && strcmp(argv[1], "record") == 0;
    if (!recording && (argc != 3 || strcmp(argv[1], "check") != 0))
        return fprintf(stderr, "usage: sweep record [all] | sweep check FILE\n"), 2;
    if (!run())
        return fprintf(stderr, "sweep: the kernel failed\n"), 2;
    return recording ? (record(argc > 2), 0) : check(argv[2]);
}
