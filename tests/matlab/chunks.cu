__constant__ float chunk_start;
__constant__ int chunk_length;

__global__ void beamform(float *image, const float *signal)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    int pixel = blockIdx.z * gridDim.y + blockIdx.y;
    if (t < chunk_length)
        image[pixel * chunk_length + t] = signal[(int)chunk_start + t] + pixel;
}

__global__ void turn_left(double2 *z, const bool *mask, long long *count, int bias)
{
    int i = threadIdx.x;
    if (mask[i])
        z[i] = make_double2(-z[i].y, z[i].x);
    if (i == 0) {
        *count += bias;
        printf("%d%% done\n", bias);
    }
}

__global__ void turn_right(void) {}
