// Work that waits for the host or for another stream, and work that should have and does not.
// The first argument picks a scene. With a second, the scene leaves out the wait marked `unless`.
#include <atomic>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <thread>
#include <unistd.h>

enum { N = 64, BYTES = N * sizeof(int) };

__global__ void wait_for(volatile int *flag, int value)
{
    while (*flag < value) {
    }
    __threadfence_system();
}
__global__ void wait_atomically(int *flag)
{
    while (atomicAdd(flag, 0) == 0) {
    }
    __threadfence();
}
__global__ void raise_flag(volatile int *flag)
{
    __threadfence_system();
    *flag = 1;
}
// Doubles each number that it is sent, until one is 0.
__global__ void serve(volatile int *asked, volatile int *answered, volatile int *number)
{
    __shared__ int latest;
    for (int turn = 1;; turn++) {
        if (threadIdx.x == 0) {
            while (*asked < turn) {
            }
            __threadfence_system();
            latest = *number;
        }
        __syncthreads();
        if (latest == 0)
            return;
        if (threadIdx.x == 0) {
            *number = 2 * latest;
            __threadfence_system();
            *answered = turn;
        }
        __syncthreads();
    }
}
__global__ void rally(volatile int *mine, volatile int *theirs, int lead)
{
    for (int turn = 1; turn <= 20; turn++) {
        while (*theirs < turn - lead) {
        }
        *mine = turn;
    }
}
__global__ void give_up(volatile int *flag, int *tries)
{
    int count = 0;
    while (!*flag && count < 5000)
        count++;
    *tries = count;
}
__global__ void fill(int *p, int value)
{
    p[threadIdx.x] = value;
}
__global__ void twice(int *to, const int *from)
{
    to[threadIdx.x] = 2 * from[threadIdx.x];
}
__global__ void tally(int *sum)
{
    atomicAdd(sum, 1);
}
__global__ void odd_or_even(int *p, int odd)
{
    p[2 * threadIdx.x + odd] = odd;
}
struct Holder {
    int *data;
};
__global__ void fill_held(const Holder *holder)
{
    holder->data[threadIdx.x] = 3;
}

__global__ void wait_as_block(volatile int *flag, int *out)
{
    __shared__ int go;
    do {
        __syncthreads();
        if (threadIdx.x == 0)
            go = *flag;
        __syncthreads();
    } while (!go);
    out[threadIdx.x] = go;
}
__global__ void count_for_host(int *counter)
{
    atomicAdd_system(counter, 1);
}
__constant__ int setting;
__global__ void use_setting(int *out)
{
    out[threadIdx.x] = setting;
}

static bool is_faulty;
#define unless(wait) (is_faulty ? (void)0 : (void)(wait))

static cudaStream_t first, second;
static int *a, *b, *c, *pinned;
static volatile int *flags;

static void order(cudaStream_t earlier, cudaStream_t later)
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, earlier);
    cudaStreamWaitEvent(later, event);
    cudaEventDestroy(event);
}

static void show(const int *device)
{
    int value = -1;
    cudaDeviceSynchronize();
    cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
    printf("%d\n", value);
}

static void show(cudaError_t error)
{
    puts(cudaGetErrorName(error));
}

static void latch()
{
    cudaEvent_t start, stop;
    float time;
    int staged[N] = {5};
    cudaEventCreate(&start), cudaEventCreate(&stop);
    cudaEventRecord(start, first);
    wait_for<<<3, 40, 0, first>>>(flags, 1);
    cudaMemcpyAsync(a, staged, BYTES, cudaMemcpyHostToDevice, first);
    staged[0] = 6;
    twice<<<1, N, 0, first>>>(b, a);
    cudaMemcpyAsync(pinned, b, BYTES, cudaMemcpyDeviceToHost, first);
    cudaLaunchHostFunc(
        first, [](void *) { printf("%d\n", *pinned); }, nullptr);
    cudaEventRecord(stop, first);
    fill<<<1, N, 0, second>>>(c, 1);
    show(cudaStreamSynchronize(second));
    show(cudaStreamQuery(first));
    show(cudaEventElapsedTime(&time, start, stop));
    show(cudaGetLastError());
    unless(*flags = 1);
    show(cudaEventSynchronize(stop));
}

static void server()
{
    serve<<<1, 32, 0, first>>>(flags, flags + 1, flags + 2);
    int sum = 0;
    for (int turn = 1; turn <= 30; turn++) {
        flags[2] = turn;
        flags[0] = turn;
        while (flags[1] < turn) {
        }
        sum += flags[2];
    }
    flags[2] = 0;
    flags[0] = 31;
    show(cudaDeviceSynchronize());
    printf("%d\n", sum);
}

static void later_kernel()
{
    wait_atomically<<<1, 1, 0, first>>>(c);
    twice<<<1, N, 0, first>>>(b, a);
    fill<<<1, N, 0, second>>>(a, 4);
    raise_flag<<<1, 1, 0, is_faulty ? first : second>>>(c);
    show(b);
}

static void graph_nodes()
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    order(first, second);
    cudaMemsetAsync(a, 1, BYTES, first);
    unless(order(first, second));
    twice<<<1, N, 0, second>>>(b, a);
    order(second, first);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, first);
    cudaGraphLaunch(executable, second);
}

static void graph_memory()
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    int *scratch;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&scratch, BYTES, first);
    twice<<<1, N, 0, first>>>(scratch, a);
    twice<<<1, N, 0, first>>>(a, scratch);
    cudaFreeAsync(scratch, first);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphDestroy(graph);
    fill<<<1, N, 0, first>>>(a, 1);
    cudaGraphLaunch(executable, first);
    cudaGraphLaunch(executable, first);
    show(a);
    if (is_faulty)
        fill<<<1, N>>>(scratch, 0);
    cudaGraphExecDestroy(executable);
}

// The second graph is built while the first one's memory is not allocated.
static void freeing_graph()
{
    cudaGraph_t graphs[2];
    cudaGraphExec_t producer, consumer;
    int *scratch;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&scratch, BYTES, first);
    fill<<<1, N, 0, first>>>(scratch, 5);
    cudaStreamEndCapture(first, &graphs[0]);
    cudaGraphInstantiate(&producer, graphs[0]);
    cudaGraphLaunch(producer, first), cudaFreeAsync(scratch, first);
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaMemcpyAsync(a, scratch, BYTES, cudaMemcpyDeviceToDevice, first);
    cudaFreeAsync(scratch, first);
    cudaStreamEndCapture(first, &graphs[1]);
    cudaGraphInstantiate(&consumer, graphs[1]);
    unless(cudaGraphLaunch(producer, first));
    cudaGraphLaunch(consumer, first);
    show(a);
}

static void harmless()
{
    for (cudaStream_t stream : {first, second}) {
        const int half = stream == second ? N / 2 : 0;
        twice<<<1, N / 2, 0, stream>>>(b + half, c + 1);
        cudaMemcpyAsync(pinned + half, b + half, BYTES / 2, cudaMemcpyDeviceToHost, stream);
        tally<<<2, 8, 0, stream>>>(c);
    }
    show(c);
    odd_or_even<<<1, N / 2, 0, first>>>(a, 0);
    odd_or_even<<<1, N / 2, 0, second>>>(a, 1);
    cudaMemset2DAsync(b, 16, 0, 8, 16, first);
    cudaMemset2DAsync(b + 2, 16, 1, 8, 16, second);
    cudaMemcpyAsync(c, pinned, BYTES, cudaMemcpyHostToDevice, first);
    cudaMemcpyAsync(c, pinned, BYTES, cudaMemcpyHostToDevice, second);
}

static void system_calls()
{
    const int null = open("/dev/zero", O_RDWR);
    int *big;
    cudaMallocHost(&big, 1 << 16);
    cudaMemsetAsync(big, 0, 1 << 16, first);
    unless(cudaStreamSynchronize(first));
    printf("%zd\n", read(null, big, 1 << 16));
    FILE *const file = tmpfile();
    cudaMemsetAsync(big, 0, 1 << 16, first);
    unless(cudaStreamSynchronize(first));
    printf("%zu\n", fwrite(big, 1, 1 << 16, file));
    std::ofstream stream("/proc/self/fd/" + std::to_string(fileno(file)));
    cudaMemsetAsync(big, 0, 1 << 16, first);
    unless(cudaStreamSynchronize(first));
    printf("%d\n", stream.write((const char *)big, 1 << 16).good());
}

static const struct Scene {
    const char *name;
    void (*play)();
} scenes[] = {
    {"latch", latch},
    {"server", server},
    {"later_kernel", later_kernel},
    {"graph_nodes", graph_nodes},
    {"graph_memory", graph_memory},
    {"freeing_graph", freeing_graph},
    {"harmless", harmless},
    {"system_calls", system_calls},
    {"released_at_exit",
     [] {
         wait_for<<<1, 1>>>(flags, 1);
         fill<<<1, N>>>(a, 1);
         unless(*flags = 1);
     }},
    {"query_loop",
     [] {
         wait_for<<<1, 1, 0, first>>>(flags, 3);
         while (cudaStreamQuery(first) == cudaErrorNotReady)
             unless(*flags += 1);
         printf("%d\n", *flags);
     }},
    {"other_thread",
     [] {
         wait_for<<<1, 1>>>(flags, 1);
         std::thread other([] { usleep(20000), *flags = 1; });
         show(cudaDeviceSynchronize());
         other.join();
     }},
    {"rally",
     [] {
         rally<<<1, 1, 0, first>>>(c, c + 1, 0);
         rally<<<1, 1, 0, second>>>(c + 1, c, 1);
         show(c);
     }},
    {"flag_by_copy",
     [] {
         wait_for<<<1, 1, 0, first>>>(c, 1);
         twice<<<1, N, 0, first>>>(b, a);
         fill<<<1, N, 0, second>>>(a, 4);
         cudaMemsetAsync(c, 1, 1, second);
         show(b);
     }},
    {"flag_first",
     [] {
         fill<<<1, N, 0, second>>>(a, 4);
         raise_flag<<<1, 1, 0, second>>>(c);
         wait_for<<<1, 1, 0, first>>>(c, 1);
         twice<<<1, N, 0, first>>>(b, a);
         show(b);
     }},
    {"flag_for_host",
     [] {
         fill<<<1, N, 0, first>>>(pinned, 4);
         raise_flag<<<1, 1, 0, first>>>(flags);
         while (!*flags) {
         }
         printf("%d\n", *pinned);
     }},
    {"whole_block", [] { wait_as_block<<<1, 8>>>(flags, a), *flags = 2, show(a); }},
    {"constant",
     [] {
         use_setting<<<1, N, 0, first>>>(a);
         unless(order(first, second));
         cudaMemcpyToSymbolAsync(setting, pinned, 4, 0, cudaMemcpyHostToDevice, second);
     }},
    {"counter_for_host",
     [] {
         count_for_host<<<16, 1>>>((int *)flags);
         while (*flags < 16) {
         }
     }},
    {"timeout", [] { give_up<<<1, 1>>>(flags, a), show(a); }},
    {"blocked_callback",
     [] {
         static std::atomic<bool> may_go;
         cudaLaunchHostFunc(
             first,
             [](void *) {
                 while (!may_go)
                     usleep(1000);
             },
             nullptr);
         fill<<<1, N, 0, first>>>(a, 9);
         may_go = true;
         show(a);
     }},
    {"kernels",
     [] {
         fill<<<1, N, 0, first>>>(a, 1);
         unless(order(first, second));
         twice<<<1, N, 0, second>>>(b, a);
     }},
    {"upload",
     [] {
         cudaMemcpyAsync(a, pinned, BYTES, cudaMemcpyHostToDevice, first);
         unless(cudaStreamSynchronize(first));
         twice<<<1, N, 0, second>>>(b, a);
     }},
    {"overwrite",
     [] {
         twice<<<1, N, 0, first>>>(b, a);
         unless((fill<<<1, 1>>>(c, 0)));
         cudaMemsetAsync(a + N - 1, 0, 4, second);
     }},
    {"two_values",
     [] {
         fill<<<1, N, 0, first>>>(a, 1);
         unless(cudaDeviceSynchronize());
         fill<<<1, N, 0, second>>>(a, 2);
     }},
    {"one_value",
     [] {
         fill<<<1, N, 0, first>>>(a, 1);
         fill<<<1, N, 0, is_faulty ? second : first>>>(a, 1);
     }},
    {"non_blocking",
     [] {
         cudaStream_t stream;
         cudaMemset(c, 0, 4);
         cudaStreamCreateWithFlags(&stream, is_faulty ? cudaStreamNonBlocking : 0);
         tally<<<1, 8, 0, stream>>>(c);
     }},
    {"third_stream",
     [] {
         cudaStream_t third;
         cudaStreamCreate(&third);
         cudaMemsetAsync(a, 0, BYTES, first);
         order(first, third);
         unless(order(third, second));
         cudaStreamDestroy(third);
         cudaMemcpy2DAsync(b, 16, a + 1, 32, 8, 4, cudaMemcpyDeviceToDevice, second);
     }},
    {"early_free",
     [] {
         int *p;
         cudaMallocAsync(&p, BYTES, first);
         order(first, second);
         fill<<<1, N, 0, second>>>(p, 1);
         unless(order(second, first));
         cudaFreeAsync(p, first);
     }},
    {"after_many",
     [] {
         int *chunks;
         cudaMalloc(&chunks, 1000 * BYTES);
         for (int i = 0; i < 1000; i++)
             fill<<<1, N, 0, first>>>(chunks + i * N, 1);
         unless(order(first, second));
         twice<<<1, N, 0, second>>>(b, chunks);
     }},
    {"rest_of_an_old_write",
     [] {
         fill<<<1, N, 0, first>>>(a, 1);
         unless(order(first, second));
         odd_or_even<<<1, N / 2, 0, first>>>(a, 0), fill<<<1, 9, 0, first>>>(a + 2, 1);
         twice<<<1, 1, 0, second>>>(b, a + 11);
     }},
    {"last_value",
     [] {
         fill<<<1, N, 0, first>>>(pinned, 0), fill<<<1, 1, 0, first>>>(pinned + N - 1, 1);
         cudaStreamSynchronize(first);
         cudaMemsetAsync(a, 0, BYTES, first);
         unless(order(first, second));
         cudaMemcpyAsync(a, pinned, BYTES, cudaMemcpyHostToDevice, second);
     }},
    {"common_bytes_agree",
     [] {
         fill<<<1, N, 0, first>>>(a, 0), fill<<<1, 1, 0, first>>>(a + 1, 5);
         odd_or_even<<<1, N / 2, 0, is_faulty ? second : first>>>(a, 0);
     }},
    {"stream_made_later",
     [] {
         cudaStreamDestroy(second);
         for (int i = 0; i < 40; i++)
             twice<<<1, 1, 0, first>>>(b + i, a + i);
         cudaStreamCreate(&second);
         cudaMemsetAsync(a + (is_faulty ? 30 : 40), 0, 4, second);
     }},
    {"non_blocking_made_later",
     [] {
         cudaStream_t stream;
         fill<<<1, N>>>(a, 1);
         cudaStreamCreateWithFlags(&stream, is_faulty ? cudaStreamNonBlocking : 0);
         twice<<<1, N, 0, stream>>>(b, a);
     }},
    {"after_being_set_aside",
     [] {
         wait_for<<<1, 1, 0, first>>>(c, 1);
         fill<<<1, N, 0, first>>>(pinned, 4);
         cudaMemsetAsync(c, 1, 1, second);
         cudaStreamQuery(second);
         unless(cudaStreamSynchronize(first));
         b = pinned[3] ? a : c;
     }},
    {"held",
     [] {
         Holder *holder;
         cudaMallocManaged(&holder, sizeof *holder), cudaMallocManaged(&holder->data, BYTES);
         fill_held<<<1, N>>>(holder);
         unless(cudaDeviceSynchronize());
         printf("%d\n", holder->data[1]);
     }},
};

int main(int count, char **argv)
{
    is_faulty = count > 2;
    cudaStreamCreate(&first), cudaStreamCreate(&second);
    for (int **p : {&a, &b, &c})
        cudaMalloc(p, BYTES), cudaMemset(*p, 0, BYTES);
    cudaMallocHost(&pinned, BYTES), cudaMallocHost((void **)&flags, BYTES);
    memset(pinned, 0, BYTES), memset((void *)flags, 0, BYTES);
    cudaDeviceSynchronize();
    for (const Scene &scene : scenes)
        if (strcmp(scene.name, argv[1]) == 0)
            return scene.play(), 0;
    return 99;
}
