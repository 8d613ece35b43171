// Tensor copies of many shapes, and the codes that encoding gives. Prints a hash for each kind of
// copy, or with the argument "each" for each copy. With "encode" it prints the codes.
#include "async.h"

#include <cuda.h>
#include <stdio.h>
#include <string.h>

enum { GLOBAL_BYTES = 16384, SHARED_BYTES = 4096, COPIES = 24 };
enum Action { FETCH, PUT, FETCH_PIXELS, PUT_PIXELS, ADD, MIN, MAX, INC, DEC, AND, OR, XOR };

struct Copy {
    int action, rank, start[5], shared_offset, bytes;
    uint16_t offsets[3];
};

#define OPERANDS                                                                                   \
    "l"(&map), "r"(SHARED(tile + copy.shared_offset)), "r"(copy.start[0]), "r"(copy.start[1]),     \
        "r"(copy.start[2]), "r"(copy.start[3]), "r"(copy.start[4]), "r"(SHARED(&full)),            \
        "h"(copy.offsets[0]), "h"(copy.offsets[1]), "h"(copy.offsets[2])
#define FROM_3D(name, middle, end3, end4, end5)                                                    \
    if (copy.rank == 3)                                                                            \
        PTX(name ".3d" middle "[%0, {%2, %3, %4}]" end3, OPERANDS);                                \
    if (copy.rank == 4)                                                                            \
        PTX(name ".4d" middle "[%0, {%2, %3, %4, %5}]" end4, OPERANDS);                            \
    if (copy.rank == 5)                                                                            \
    PTX(name ".5d" middle "[%0, {%2, %3, %4, %5, %6}]" end5, OPERANDS)
#define ANY_RANK(name, middle, end)                                                                \
    if (copy.rank == 1)                                                                            \
        PTX(name ".1d" middle "[%0, {%2}]" end, OPERANDS);                                         \
    if (copy.rank == 2)                                                                            \
        PTX(name ".2d" middle "[%0, {%2, %3}]" end, OPERANDS);                                     \
    FROM_3D(name, middle, end, end, end)
#define REDUCE(which, operation)                                                                   \
    if (copy.action == which) {                                                                    \
        ANY_RANK("cp.reduce.async.bulk.tensor", ".global.shared::cta." operation ".bulk_group ",   \
                 ", [%1];");                                                                       \
    }
#define TENSOR "cp.async.bulk.tensor"

__global__ void run(const __grid_constant__ CUtensorMap map, Copy copy, char *image)
{
    __shared__ __align__(1024) char tile[SHARED_BYTES];
    __shared__ uint64_t full;
    memcpy(tile, image, SHARED_BYTES);
    INIT(&full, 1);
    PROXY_FENCE();
    const bool fetches = copy.action == FETCH || copy.action == FETCH_PIXELS;
    EXPECT(&full, fetches ? copy.bytes : 0);
    if (copy.action == FETCH) {
        ANY_RANK("cp.async.bulk.prefetch.tensor", ".L2.global ", ";");
        ANY_RANK(TENSOR, ".shared::cluster.global" COUNTED " [%1], ", ", [%7];");
    } else if (copy.action == PUT) {
        ANY_RANK(TENSOR, ".global.shared::cta.tile.bulk_group ", ", [%1];");
    } else if (copy.action == FETCH_PIXELS) {
        FROM_3D("cp.async.bulk.prefetch.tensor", ".L2.global.im2col ", ", {%8};", ", {%8, %9};",
                ", {%8, %9, %10};");
        FROM_3D(TENSOR, ".shared::cluster.global.im2col" COUNTED " [%1], ", ", [%7], {%8};",
                ", [%7], {%8, %9};", ", [%7], {%8, %9, %10};");
    } else if (copy.action == PUT_PIXELS) {
        FROM_3D(TENSOR, ".global.shared::cta.im2col_no_offs.bulk_group ", ", [%1];", ", [%1];",
                ", [%1];");
    }
    REDUCE(ADD, "add");
    REDUCE(MIN, "min");
    REDUCE(MAX, "max");
    REDUCE(INC, "inc");
    REDUCE(DEC, "dec");
    REDUCE(AND, "and");
    REDUCE(OR, "or");
    REDUCE(XOR, "xor");
    FINISH_STORES();
    wait_bounded(&full, 0);
    memcpy(image, tile, SHARED_BYTES);
}

static const int element_bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
static char *device;
static uint32_t seed = 1;

static int between(int least, int most)
{
    seed = seed * 1664525 + 1013904223;
    return least + (int)((seed >> 8) % (uint32_t)(most - least + 1));
}

struct Shape {
    int type, rank, interleave, swizzle, promotion, fill, base;
    cuuint64_t sizes[5], strides[5];
    cuuint32_t box[5], steps[5];
    bool is_pixels;
    int lower[3], upper[3];
};

static CUresult encode(CUtensorMap *map, const Shape &shape)
{
    const auto type = (CUtensorMapDataType)shape.type;
    const auto interleave = (CUtensorMapInterleave)shape.interleave;
    const auto swizzle = (CUtensorMapSwizzle)shape.swizzle;
    const auto promotion = (CUtensorMapL2promotion)shape.promotion;
    const auto fill = (CUtensorMapFloatOOBfill)shape.fill;
    if (shape.is_pixels)
        return cuTensorMapEncodeIm2col(map, type, shape.rank, device + shape.base, shape.sizes,
                                       shape.strides, shape.lower, shape.upper, shape.box[0],
                                       shape.box[1], shape.steps, interleave, swizzle, promotion,
                                       fill);
    return cuTensorMapEncodeTiled(map, type, shape.rank, device + shape.base, shape.sizes,
                                  shape.strides, shape.box, shape.steps, interleave, swizzle,
                                  promotion, fill);
}

static int round_up(int value, int multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

// Returns the bytes that the tensor spans.
static int choose_tensor(Shape &shape, int unit)
{
    int span = unit;
    for (int i = 0; i < shape.rank; i++) {
        shape.sizes[i] = i                  ? between(2, 5)
                         : shape.interleave ? between(3, 12)
                                            : between(17, 160) / unit + 1;
        shape.steps[i] = between(0, 2) ? 1 : between(1, 3);
        span = round_up(span * (int)shape.sizes[i], 32) + 32 * between(0, 1);
        shape.strides[i] = span;
    }
    return span;
}

// Returns how many rows the copy has.
static int choose_tile(Shape &shape, Copy &copy)
{
    int rows = 1;
    for (int i = 1; i < shape.rank; i++) {
        shape.box[i] = between(1, shape.rank == 2 ? 12 : 4);
        copy.start[i] = between(copy.action == FETCH ? -1 : 0, 1);
        if (!shape.interleave || i + 2 != shape.rank)
            rows *= round_up(shape.box[i], shape.steps[i]) / shape.steps[i];
    }
    return rows;
}

static int choose_pixels(Shape &shape, Copy &copy)
{
    for (int i = 0; i + 2 < shape.rank; i++) {
        const bool fetches = copy.action == FETCH_PIXELS;
        shape.lower[i] = fetches ? between(-2, 0) : 0;
        shape.upper[i] = between(-1, fetches);
        copy.start[i + 1] = between(shape.lower[i], (int)shape.sizes[i + 1] + shape.upper[i] - 1);
        copy.offsets[i] = between(0, 2);
    }
    return shape.box[1] = between(1, 30);
}

static Shape choose(Copy &copy, int type, int interleave)
{
    for (;;) {
        Shape shape = {};
        copy = {copy.action};
        shape.is_pixels = copy.action == FETCH_PIXELS || copy.action == PUT_PIXELS;
        shape.type = type;
        shape.interleave = interleave;
        shape.rank = copy.rank = between(interleave || shape.is_pixels ? 3 : 1, 5);
        shape.swizzle = interleave == 2 ? 1 : between(0, 3);
        shape.fill = type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 && between(0, 1);
        const int size = element_bytes[type], unit = interleave ? 16 * interleave : size;
        const int span = choose_tensor(shape, unit);
        shape.box[0] = between(1, interleave      ? 2
                                  : shape.swizzle ? 1 << shape.swizzle
                                                  : 9) *
                       16 / size;
        copy.start[0] = between(copy.action == FETCH ? -1 : 0, 1) * (interleave ? 1 : 16 / size);
        copy.shared_offset = 128 * between(0, 7);
        const int rows = shape.is_pixels ? choose_pixels(shape, copy) : choose_tile(shape, copy);
        const int row =
            (interleave ? round_up(shape.box[0], shape.steps[0]) / shape.steps[0] : shape.box[0]) *
            unit;
        copy.bytes = rows * row;
        if (span <= GLOBAL_BYTES && copy.shared_offset + rows * round_up(row, 128) <= SHARED_BYTES)
            return shape;
    }
}

// Half the values are zeros, subnormals, infinities and NaNs, in whichever format they are read.
static void fill(unsigned char *bytes, int count, int size)
{
    static const uint16_t tops[] = {0,      0x8000, 0x0040, 0x3f80, 0x7c00,
                                    0x7f80, 0xff80, 0x7ff0, 0xfff8, 0x7fff};
    for (int at = 0; at < count; at += size) {
        const int kind = between(0, 3);
        for (int i = 0; i < size; i++)
            bytes[at + i] = kind ? between(0, 255) : 0;
        if (kind < 2 && size > 1)
            memcpy(bytes + at + size - 2, &tops[between(0, 9)], 2);
    }
}

static void try_copies(const char *name, Action action, int type, int interleave, bool shows_each)
{
    static unsigned char before[GLOBAL_BYTES + SHARED_BYTES], after[sizeof before];
    uint32_t hashes[COPIES] = {};
    seed = hash_of(name, strlen(name)) + type + 16 * interleave;
    fill(before, sizeof before, element_bytes[type]);
    for (int i = 0; i < (action < ADD ? COPIES : COPIES / 4); i++) {
        Copy copy = {action};
        CUtensorMap map;
        const CUresult encoded = encode(&map, choose(copy, type, interleave));
        cudaMemcpy(device, before, sizeof before, cudaMemcpyHostToDevice);
        if (encoded == CUDA_SUCCESS)
            run<<<1, 1>>>(map, copy, device + GLOBAL_BYTES);
        const cudaError_t status = cudaMemcpy(after, device, sizeof after, cudaMemcpyDeviceToHost);
        hashes[i] = hash_of(after, sizeof after);
        if (shows_each || encoded || status)
            printf("  %d: %d %d %08x\n", i, encoded, status, hashes[i]);
    }
    printf("%s, type %d, interleave %d: %08x\n", name, type, interleave,
           hash_of(hashes, sizeof hashes));
}

static void spoil(Shape &shape)
{
    static const cuuint64_t sizes[] = {0, 1, 1ULL << 32, (1ULL << 32) + 1};
    static const cuuint64_t strides[] = {0, 8, 16, 48, (1ULL << 40) - 32, 1ULL << 40};
    static const cuuint32_t boxes[] = {0, 1, 4, 8, 24, 64, 128, 256, 257, 1024, 1025, 65536 + 16};
    static const int corners[] = {-32769, -129, -128, -17, -16, -5, 4, 15, 16, 127, 128, 32768};
    const int i = between(0, shape.rank > 1 && shape.rank < 6 ? shape.rank - 1 : 0);
    switch (between(0, 12)) {
    case 0:
        shape.type = between(0, 17);
        break;
    case 1:
        shape.rank = between(0, 1) * 6;
        break;
    case 2:
        shape.base = 8 * between(1, 4);
        break;
    case 3:
        shape.sizes[i] = sizes[between(0, 3)];
        break;
    case 4:
        shape.strides[i] = strides[between(0, 5)];
        break;
    case 5:
    case 6:
        shape.box[i] = boxes[between(0, 11)];
        break;
    case 7:
        shape.steps[i] = between(0, 9);
        break;
    case 8:
        shape.interleave = between(0, shape.is_pixels ? 0 : 3);
        break;
    case 9:
        shape.swizzle = between(0, 7);
        break;
    case 10:
        shape.promotion = between(0, 4);
        break;
    case 11:
        shape.fill = between(0, 2);
        break;
    default:
        (between(0, 1) ? shape.lower : shape.upper)[i % 3] = corners[between(0, 11)];
    }
}

static void try_encoding()
{
    for (int i = 0; i < 960; i++) {
        Copy copy = {i % 4 ? FETCH : FETCH_PIXELS};
        CUtensorMap map;
        Shape shape = choose(copy, i % 13, i % 4 == 1 ? i % 3 : 0);
        spoil(shape);
        if (i % 2)
            spoil(shape);
        printf("%d%s", encode(&map, shape), i % 80 == 79 ? "\n" : "");
    }
}

int main(int argc, char **argv)
{
    const bool shows_each = argc > 1 && !strcmp(argv[1], "each");
    cudaMalloc(&device, GLOBAL_BYTES + SHARED_BYTES);
    if (argc > 1 && !shows_each) {
        try_encoding();
        return 0;
    }
    static const struct {
        const char *name;
        Action action;
        unsigned types;
    } kinds[] = {{"load", FETCH, 0x1fff},
                 {"store", PUT, 0x893},
                 {"add", ADD, 0x1fdc},
                 {"min", MIN, 0x27c},
                 {"max", MAX, 0x27c},
                 {"inc", INC, 0x4},
                 {"dec", DEC, 0x4},
                 {"and", AND, 0x1c},
                 {"or", OR, 0x14},
                 {"xor", XOR, 0x14},
                 {"im2col load", FETCH_PIXELS, 0xc1},
                 {"im2col store", PUT_PIXELS, 0x42}};
    for (const auto &kind : kinds)
        for (int type = 0; type < 13; type++)
            if (kind.types >> type & 1)
                try_copies(kind.name, kind.action, type, 0, shows_each);
    for (int kind = 1; kind >= 0; kind--)
        for (int interleave = 2; interleave > 0; interleave--)
            for (int type = 6; type < 9; type++)
                try_copies(kinds[kind].name, kinds[kind].action, type, interleave, shows_each);
}
