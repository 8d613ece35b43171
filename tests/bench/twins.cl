/* The OpenCL twins of the benchmark's kernels: the same accesses, barriers and arithmetic.
 * OpenCL 1.2 has no shuffles, so the shuffle reduction has none. */
#pragma OPENCL FP_CONTRACT OFF

kernel void vector_add(global float *sum, global const float *a, global const float *b, int n)
{
    int i = get_global_id(0);
    if (i < n)
        sum[i] = a[i] + b[i];
}

kernel void matrix_product(global float *c, global const float *a, global const float *b, int n)
{
    local float a_tile[16][16], b_tile[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

kernel void transpose(global float *out, global const float *in, int rows, int columns)
{
    local float tile[32][33];
    int x = get_local_id(0), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    for (int y = get_local_id(1); y < 32; y += get_local_size(1))
        if (top + y < rows && left + x < columns)
            tile[y][x] = in[(top + y) * columns + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = get_local_id(1); y < 32; y += get_local_size(1))
        if (left + y < columns && top + x < rows)
            out[(left + y) * rows + top + x] = tile[x][y];
}

kernel void reduction(global float *sums, global const float *in, int n)
{
    local float partial[1024];
    int self = get_local_id(0), i = get_global_id(0);
    partial[self] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int width = get_local_size(0) / 2; width > 0; width /= 2) {
        if (self < width)
            partial[self] += partial[self + width];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (self == 0)
        sums[get_group_id(0)] = partial[0];
}

kernel void scan(global int *out, global const int *in, int n)
{
    local int sums[1024];
    uint self = get_local_id(0);
    int i = get_global_id(0);
    sums[self] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = 1; reach < get_local_size(0); reach *= 2) {
        int earlier = self >= reach ? sums[self - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[self] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n)
        out[i] = sums[self];
}

kernel void histogram(global uint *counts, global const uchar *bytes, int n)
{
    local uint bins[256];
    for (int bin = get_local_id(0); bin < 256; bin += get_local_size(0))
        bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_add(&bins[bytes[i]], 1u);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = get_local_id(0); bin < 256; bin += get_local_size(0))
        atomic_add(&counts[bin], bins[bin]);
}

constant float weights[2] = {0.6f, 0.1f};

kernel void stencil(global float *out, global const float *in, int width, int height)
{
    local float tile[18][18];
    int left = get_group_id(0) * 16 - 1, top = get_group_id(1) * 16 - 1;
    for (int i = get_local_id(1) * 16 + get_local_id(0); i < 18 * 18; i += 16 * 16) {
        /* i / 18. A quotient beside its remainder compiles to an instruction that Oclgrind lacks. */
        int down = i * 57 >> 10, across = i - down * 18;
        int column = left + across, row = top + down;
        int inside = column >= 0 && column < width && row >= 0 && row < height;
        tile[down][across] = inside ? in[row * width + column] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int x = get_local_id(0) + 1, y = get_local_id(1) + 1;
    float around = tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1];
    if (left + x < width && top + y < height)
        out[(top + y) * width + left + x] = fma(weights[0], tile[y][x], weights[1] * around);
}

kernel void grid_stride(global float *out, global const float *x, global const float *y, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = 3 * x[i] + y[i];
}

/* Written with scalars, since Oclgrind's --uninitialized crashes on the float4 form. */
kernel void nbody(global float *pulls, global const float *bodies, int n)
{
    local float tile[64][4];
    int i = get_global_id(0), lane = get_local_id(0);
    global const float *self = &bodies[4 * (i < n ? i : n - 1)];
    float x = self[0], y = self[1], z = self[2], pull_x = 0, pull_y = 0, pull_z = 0;
    for (int start = 0; start < n; start += 64) {
        int count = n - start < 64 ? n - start : 64;
        for (int k = 0; lane < count && k < 4; k++)
            tile[lane][k] = bodies[4 * (start + lane) + k];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < count; j++) {
            float dx = tile[j][0] - x, dy = tile[j][1] - y, dz = tile[j][2] - z;
            float squared = dx * dx + dy * dy + dz * dz + 0.25f;
            float scale = tile[j][3] / (squared * sqrt(squared));
            pull_x = fma(dx, scale, pull_x);
            pull_y = fma(dy, scale, pull_y);
            pull_z = fma(dz, scale, pull_z);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n) {
        pulls[4 * i] = pull_x;
        pulls[4 * i + 1] = pull_y;
        pulls[4 * i + 2] = pull_z;
        pulls[4 * i + 3] = 0;
    }
}
