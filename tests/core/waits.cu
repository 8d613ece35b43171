// Kernels that wait for the host. The first argument names who releases them, if anyone does, and
// the second is after how many milliseconds.
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <sys/mman.h>
#include <sys/time.h>
#include <thread>
#include <unistd.h>

static volatile int *flags;
static int delay; // in microseconds

__global__ void wait_for(volatile int *flag)
{
    while (!*flag) {
    }
}

__global__ void count_tries(volatile int *flag)
{
    int tries = 0;
    while (!*flag)
        tries++;
    flag[2] = tries >= 0;
}

// Its stores to `beat` never let it look idle.
__global__ void wait_noisily(volatile int *flag)
{
    __shared__ volatile int beat[32];
    while (__syncthreads_or(threadIdx.x == 0 && *flag == 0))
        beat[threadIdx.x] = 1;
}

__global__ void give_up_then_set(volatile int *flag, int tries)
{
    while (tries && !flag[1])
        tries--;
    *flag = 1;
}

static void release_later()
{
    usleep(delay);
    *flags = 1;
}

static void finish()
{
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

static void released_by_thread(void (*kernel)(volatile int *), int threads)
{
    kernel<<<1, threads>>>(flags);
    std::thread timer(release_later);
    finish();
    timer.join();
}

static void start_idle_thread()
{
    std::thread([] {
        std::mutex mutex;
        std::unique_lock<std::mutex> lock(mutex);
        std::condition_variable().wait(lock, [] { return false; });
    }).detach();
}

static const struct {
    const char *name;
    void (*play)();
} scenes[] = {
    {"thread", [] { released_by_thread(wait_for, 1); }},
    {"counting", [] { released_by_thread(count_tries, 1); }},
    {"noisy", [] { released_by_thread(wait_noisily, 32); }},
    {"queries",
     [] {
         wait_for<<<1, 1>>>(flags);
         for (int i = 0; cudaStreamQuery(0) == cudaErrorNotReady; i++)
             *flags = i == 100;
         finish();
     }},
    {"signal",
     [] {
         signal(SIGALRM, [](int) { *flags = 1; });
         wait_for<<<1, 1>>>(flags);
         const itimerval timer = {{}, {delay / 1000000, delay % 1000000}};
         setitimer(ITIMER_REAL, &timer, nullptr);
         finish();
     }},
    {"process",
     [] {
         flags =
             (int *)mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
         if (fork() == 0) {
             release_later();
             _exit(0);
         }
         cudaHostRegister((void *)flags, 4096, 0);
         wait_for<<<1, 1>>>(flags);
         finish();
     }},
    {"other_kernel",
     [] {
         cudaStream_t first, second;
         cudaStreamCreate(&first);
         cudaStreamCreate(&second);
         wait_for<<<1, 1, 0, first>>>(flags);
         give_up_then_set<<<1, 1, 0, second>>>(flags, 200000);
         finish();
     }},
    {"gives_up",
     [] {
         std::thread([] { pause(); }).detach();
         give_up_then_set<<<1, 1>>>(flags, 20000);
         finish();
     }},
    {"nobody", [] { wait_for<<<1, 1>>>(flags), finish(); }},
    {"nobody_noisy", [] { wait_noisily<<<1, 32>>>(flags), finish(); }},
    {"idle_thread", [] { start_idle_thread(), wait_for<<<1, 1>>>(flags), finish(); }},
    {"joined", [] { std::thread([] { wait_for<<<1, 1>>>(flags), finish(); }).join(); }},
    {"both_wait",
     [] {
         wait_for<<<1, 1>>>(flags);
         std::thread other(cudaDeviceSynchronize);
         finish();
         other.join();
     }},
};

int main(int, char **argv)
{
    delay = 1000 * atoi(argv[2]);
    cudaMallocHost((void **)&flags, 4 * sizeof *flags);
    memset((void *)flags, 0, 4 * sizeof *flags);
    for (const auto &scene : scenes)
        if (strcmp(scene.name, argv[1]) == 0)
            scene.play();
}
