#include "support/workload.h"

#include "base/alloc.h"
#include "base/map.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The width is no multiple of a tile, so that the kernels' edge cases run too. */
enum { BLOCK = 256, IMAGE_WIDTH = 500 };

static unsigned blocks_for(unsigned count, unsigned block)
{
    return (count + block - 1) / block;
}

static void shape(struct problem *problem, unsigned grid_x, unsigned grid_y, unsigned block_x,
                  unsigned block_y)
{
    *problem = (struct problem){.grid = {grid_x, grid_y}, .block = {block_x, block_y}};
}

static void *add_buffer(struct problem *problem, const char *name, size_t count, size_t size)
{
    struct operand *operand = &problem->operands[problem->operand_count++];
    *operand = (struct operand){name, count, size, alloc_zeroed(count, size), 0};
    return operand->data;
}

static void add_number(struct problem *problem, const char *name, unsigned number)
{
    problem->operands[problem->operand_count++] = (struct operand){name, .number = (int)number};
}

static unsigned scattered(const char *name, size_t index)
{
    return hash_number(hash_string(0, name), index) >> 32;
}

static float *add_floats(struct problem *problem, const char *name, size_t count)
{
    float *values = add_buffer(problem, name, count, sizeof(float));
    for (size_t i = 0; i < count; i++)
        values[i] = scattered(name, i) % 16;
    return values;
}

static void pose_vector_add(struct problem *problem, unsigned n)
{
    shape(problem, blocks_for(n, BLOCK), 1, BLOCK, 1);
    float *sum = add_buffer(problem, "sum", n, sizeof(float));
    const float *a = add_floats(problem, "a", n), *b = add_floats(problem, "b", n);
    add_number(problem, "n", n);
    for (unsigned i = 0; i < n; i++)
        sum[i] = a[i] + b[i];
}

static void pose_matrix_product(struct problem *problem, unsigned elements)
{
    unsigned n = lround(sqrt(elements));
    shape(problem, blocks_for(n, 16), blocks_for(n, 16), 16, 16);
    float *c = add_buffer(problem, "c", n * n, sizeof(float));
    const float *a = add_floats(problem, "a", n * n), *b = add_floats(problem, "b", n * n);
    add_number(problem, "n", n);
    for (unsigned row = 0; row < n; row++)
        for (unsigned k = 0; k < n; k++)
            for (unsigned column = 0; column < n; column++)
                c[row * n + column] += a[row * n + k] * b[k * n + column];
}

static void pose_transpose(struct problem *problem, unsigned elements)
{
    unsigned columns = IMAGE_WIDTH, rows = blocks_for(elements, columns);
    shape(problem, blocks_for(columns, 32), blocks_for(rows, 32), 32, 8);
    float *out = add_buffer(problem, "out", rows * columns, sizeof(float));
    const float *in = add_floats(problem, "in", rows * columns);
    add_number(problem, "rows", rows);
    add_number(problem, "columns", columns);
    for (unsigned i = 0; i < rows * columns; i++)
        out[i % columns * rows + i / columns] = in[i];
}

static void pose_block_sums(struct problem *problem, unsigned n)
{
    shape(problem, blocks_for(n, BLOCK), 1, BLOCK, 1);
    float *sums = add_buffer(problem, "sums", problem->grid[0], sizeof(float));
    const float *in = add_floats(problem, "in", n);
    add_number(problem, "n", n);
    for (unsigned i = 0; i < n; i++)
        sums[i / BLOCK] += in[i];
}

static void pose_scan(struct problem *problem, unsigned n)
{
    shape(problem, blocks_for(n, BLOCK), 1, BLOCK, 1);
    int *out = add_buffer(problem, "out", n, sizeof(int));
    int *in = add_buffer(problem, "in", n, sizeof(int));
    add_number(problem, "n", n);
    for (unsigned i = 0; i < n; i++) {
        in[i] = (int)(scattered("in", i) % 200) - 100;
        out[i] = in[i] + (i % BLOCK ? out[i - 1] : 0);
    }
}

static void pose_histogram(struct problem *problem, unsigned n)
{
    shape(problem, blocks_for(n, 16 * BLOCK), 1, BLOCK, 1);
    problem->accumulates = true;
    unsigned *counts = add_buffer(problem, "counts", 256, sizeof(unsigned));
    unsigned char *bytes = add_buffer(problem, "bytes", n, 1);
    add_number(problem, "n", n);
    for (unsigned i = 0; i < n; i++) {
        bytes[i] = scattered("bytes", i);
        counts[bytes[i]]++;
    }
}

static void pose_stencil(struct problem *problem, unsigned elements)
{
    unsigned width = IMAGE_WIDTH, height = blocks_for(elements, width), n = width * height;
    shape(problem, blocks_for(width, 16), blocks_for(height, 16), 16, 16);
    float *out = add_buffer(problem, "out", n, sizeof(float));
    const float *in = add_floats(problem, "in", n);
    add_number(problem, "width", width);
    add_number(problem, "height", height);
    for (unsigned i = 0; i < n; i++) {
        float around = (i >= width ? in[i - width] : 0) + (i + width < n ? in[i + width] : 0) +
                       (i % width ? in[i - 1] : 0) + ((i + 1) % width ? in[i + 1] : 0);
        out[i] = fmaf(0.6f, in[i], 0.1f * around);
    }
}

static void pose_grid_stride(struct problem *problem, unsigned n)
{
    shape(problem, blocks_for(n, 32 * BLOCK), 1, BLOCK, 1);
    float *out = add_buffer(problem, "out", n, sizeof(float));
    const float *x = add_floats(problem, "x", n), *y = add_floats(problem, "y", n);
    add_number(problem, "n", n);
    for (unsigned i = 0; i < n; i++)
        out[i] = 3 * x[i] + y[i];
}

/* Each operation here rounds as the kernel's does, in the same order, so the answer is exact. */
static void add_pull(float *pull, const float *on, const float *from)
{
    float d[3] = {from[0] - on[0], from[1] - on[1], from[2] - on[2]};
    float squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.25f;
    float strength = from[3] / (squared * sqrtf(squared));
    for (int axis = 0; axis < 3; axis++)
        pull[axis] = fmaf(d[axis], strength, pull[axis]);
}

static void pose_nbody(struct problem *problem, unsigned n)
{
    shape(problem, blocks_for(n, 64), 1, 64, 1);
    float *pulls = add_buffer(problem, "pulls", n, 4 * sizeof(float));
    float *bodies = add_buffer(problem, "bodies", n, 4 * sizeof(float));
    add_number(problem, "n", n);
    for (unsigned i = 0; i < 4 * n; i++)
        bodies[i] = 1 + scattered("bodies", i) % 64;
    for (unsigned i = 0; i < n; i++)
        for (unsigned j = 0; j < n; j++)
            add_pull(&pulls[4 * i], &bodies[4 * i], &bodies[4 * j]);
}

const struct workload workloads[] = {
    {"vector_add", "kernels/vector_add.c", pose_vector_add, true, false},
    {"matrix_product", "kernels/matrix_product.c", pose_matrix_product, false, false},
    {"transpose", "kernels/transpose.c", pose_transpose, true, false},
    {"reduction", "kernels/reduction.c", pose_block_sums, true, false},
    {"shuffle_reduction", "kernels/shuffle_reduction.c", pose_block_sums, true, false},
    {"scan", "kernels/scan.c", pose_scan, true, false},
    {"histogram", "kernels/histogram.c", pose_histogram, true, true},
    {"stencil", "kernels/stencil.c", pose_stencil, true, false},
    {"grid_stride", "kernels/grid_stride.c", pose_grid_stride, true, false},
    {"nbody", "kernels/nbody.cu", pose_nbody, false, false},
};
const size_t workload_count = COUNT_OF(workloads);

const struct workload *workload_find(const char *name)
{
    for (size_t i = 0; i < workload_count; i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    return NULL;
}

void problem_free(struct problem *problem)
{
    for (size_t i = 0; i < problem->operand_count; i++) {
        free(problem->operands[i].data);
        problem->operands[i].data = NULL;
    }
}

static bool save_operand(const struct operand *operand, const char *prefix)
{
    char *path = alloc_format("%s-%s.bin", prefix, operand->name);
    FILE *file = fopen(path, "wb");
    free(path);
    if (!file)
        return false;
    size_t written = fwrite(operand->data, operand->element_size, operand->count, file);
    return fclose(file) == 0 && written == operand->count;
}

bool problem_save(const struct problem *problem, const char *prefix)
{
    for (size_t i = 0; i < problem->operand_count; i++)
        if (problem->operands[i].count && !save_operand(&problem->operands[i], prefix))
            return false;
    return true;
}

void problem_add_launch(const struct problem *problem, const char *prefix, struct words *words)
{
    words_add(words, "--grid");
    words_addf(words, "%u,%u", problem->grid[0], problem->grid[1]);
    words_add(words, "--block");
    words_addf(words, "%u,%u", problem->block[0], problem->block[1]);
    for (size_t i = 0; i < problem->operand_count; i++) {
        const struct operand *operand = &problem->operands[i];
        words_add(words, "--arg");
        if (i == 0)
            words_addf(words, "%s=%s:%zu", operand->name, problem->accumulates ? "zeros" : "empty",
                       operand->count);
        else if (operand->count)
            words_addf(words, "%s=@%s-%s.bin", operand->name, prefix, operand->name);
        else
            words_addf(words, "%s=%d", operand->name, operand->number);
    }
}

void problem_add_expectation(const struct problem *problem, const char *prefix, struct words *words)
{
    const char *name = problem->operands[0].name;
    words_add(words, "--expect");
    words_addf(words, "%s=@%s-%s.bin", name, prefix, name);
}
