/* Standard attributes among CUDA's qualifiers, and device code that -Wall would warn of. It is
 * built for sm_103a, and its exit status is the number of things that are wrong. */
#if defined(__CUDA_ARCH__) &&                                                                      \
    !(__CUDA_ARCH_SPECIFIC__ == 1030 && __CUDA_ARCH_FAMILY_SPECIFIC__ == 1030 &&                   \
      defined(__CUDA_ARCH_FEAT_SM103_ALL))
#error "the macros of the suffix are missing"
#endif

__device__ char gap;
__device__ alignas(512) char first[3];
static __device__ alignas(64) char second[3];
alignas(64) __constant__ char third[3];
__constant__ alignas(64) [[maybe_unused]] static char fourth[3];
extern __shared__ alignas(128) char dynamic[];

__device__ [[nodiscard]] static int is_off(const void *address, int bytes)
{
    int idle_on_device;
    return (size_t)address % bytes != 0;
}

static __device__ void never_called(int idle_on_device) {}

struct narrow {
    short high, low;
    __device__ narrow(int value, int idle_on_device) : high{0}, low(value) { int low; }
};

template <class T> __global__ void __launch_bounds__(32) count_wrong(T *wrong, int n, float tiny)
{
    __shared__ char a;
    __shared__ alignas(16) char b[3];
    __shared__ static alignas(32) char c[3];
    static __shared__ [[maybe_unused]] alignas(64) volatile char d[3];
    alignas(32) __shared__ char e[3];
    __shared__ char alignas(64) f[3];
    __shared__ alignas(double4) char g[3];
    __shared__ struct alignas(32) {
        char member;
    } h;
    a = narrow(n, 0).low;
    if (threadIdx.x < n)
        *wrong = is_off(b, 16) + is_off(c, 32) + is_off((const char *)d, 64) + is_off(e, 32) +
                 is_off(f, 64) + is_off(g, 16) + is_off(&h, 32) + is_off(dynamic, 128) +
                 is_off(first, 512) + is_off(second, 64) + is_off(third, 64) + is_off(fourth, 64) +
                 ((tiny + 1) - 1 != 0);
}

#ifdef SLOPPY_HOST
__host__ __device__ void both(int idle_on_both) {}
void host(int idle_on_host) {}
#endif

int main()
{
    int *wrong;
    cudaMallocManaged(&wrong, sizeof *wrong);
    auto unused_lambda = [] __device__(int idle_on_device) {};
    (void)unused_lambda;
    count_wrong<<<1, 1, 8>>>(wrong, 1, 1e-10f);
    cudaDeviceSynchronize();
    const int result = *wrong;
    cudaFree(wrong);
    return result;
}
