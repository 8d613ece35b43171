// expect: clean
// Correct: the host recovers from a probe under its own SIGSEGV handler; another thread then
// launches a kernel.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <thread>
static sigjmp_buf back;
__global__ void nothing() {}
static void launch()
{
    nothing<<<1, 1>>>();
    cudaDeviceSynchronize();
}
int main()
{
    signal(SIGSEGV, [](int) { siglongjmp(back, 1); });
    launch();
    if (!sigsetjmp(back, 1))
        *(volatile int *)8 = 1;
    std::thread(launch).join();
    puts("done");
    return 0;
}
