// Programs that fork, exec, handle signals and ruin their heap. The argument picks a scene.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static char **words;
static sigjmp_buf back;

__global__ void fill(int *out)
{
    out[threadIdx.x] = 1;
}

__global__ void overrun_and_count(int *out)
{
    out[30] = 1;
    for (unsigned long long i = 0;; i++)
        out[0] = (int)i;
}

static void work(int count)
{
    int *out = nullptr;
    cudaMalloc(&out, count * sizeof(int));
    fill<<<1, 32>>>(out);
    cudaDeviceSynchronize();
}

static void good()
{
    work(32);
}
static void bad()
{
    work(30);
}

// The parent never looks at the child's status.
static void in_child(void (*body)())
{
    if (fork() == 0) {
        body();
        exit(0);
    }
    wait(nullptr);
}

// The timer counts this process's own work, of which all but a trifle is the kernel's.
static void interrupt_kernel(void (*handler)(int))
{
    int *out;
    cudaMalloc(&out, 30 * sizeof(int));
    signal(SIGVTALRM, handler);
    const itimerval soon = {{0, 0}, {0, 200000}};
    setitimer(ITIMER_VIRTUAL, &soon, nullptr);
    overrun_and_count<<<1, 1>>>(out);
    cudaDeviceSynchronize();
}

static void probe_null()
{
    if (!sigsetjmp(back, 1))
        *(volatile int *)8 = 1;
}

static void recover(int)
{
    siglongjmp(back, 1);
}

static void await_termination()
{
    if (fork() == 0)
        _exit(kill(getppid(), SIGTERM));
    for (;;)
        pause();
}

static void ruin_heap()
{
    volatile size_t too_many = 1 << 15;
    volatile char *const block = (char *)malloc(64);
    for (size_t i = 0; i < too_many; i++)
        block[i] = 0x41;
}

static const struct Scene {
    const char *name;
    void (*play)();
} scenes[] = {
    {"good", good},
    {"bad", bad},
    {"good_child", [] { in_child(good); }},
    {"bad_child", [] { in_child(bad), good(); }},
    {"three_bad_children", [] { in_child(bad), in_child(bad), in_child(bad); }},
    {"bad_grandchild", [] { in_child([] { in_child(bad); }); }},
    {"killed_child", [] { in_child([] { bad(), raise(SIGKILL); }); }},
    {"child_without_files",
     [] {
         in_child([] {
             for (int file = 3; file < 1024; file++)
                 close(file);
             bad();
             _exit(0);
         });
     }},
    {"child_that_execs", [] { in_child([] { bad(), execlp("true", "true", nullptr); }); }},
    {"spawned_program", [] { in_child([] { execl(words[0], words[0], "bad", nullptr); }); }},
    {"unawaited_child",
     [] {
         if (fork() == 0)
             bad();
     }},
    {"daemon_after_error", [] { bad(), daemon(1, 1); }},
    {"late_child",
     [] {
         int ends[2];
         if (pipe(ends) == 0 && fork() == 0) {
             close(ends[1]);
             if (read(ends[0], ends, 1) == 0)
                 bad();
         }
     }},
    {"fork_after_use",
     [] {
         good();
         in_child([] {
             int count;
             void *p;
             puts(cudaGetErrorName(cudaGetDeviceCount(&count)));
             puts(cudaGetErrorName(cudaMalloc(&p, 4)));
         });
     }},
    {"idle_child_after_use", [] { good(), in_child([] { cudaFree(nullptr); }); }},
    {"idle_child_after_error", [] { bad(), in_child([] {}); }},
    {"exec", [] { good(), execlp("sh", "sh", "-c", "echo next; exit 7", nullptr); }},
    {"exec_after_error", [] { bad(), execlp("echo", "echo", "next", nullptr); }},
    {"exec_self_after_error", [] { bad(), execl(words[0], words[0], "good", nullptr); }},
    {"failed_exec",
     [] {
         execlp("no such program", "", nullptr);
         bad();
         execlp("no such program", "", nullptr);
         puts(strerror(errno));
     }},
    {"error_after_handled_fault",
     [] {
         signal(SIGSEGV, recover);
         good(), probe_null();
         std::thread(bad).join();
     }},
    {"handled_device_pointer",
     [] {
         static int *p;
         signal(SIGSEGV, recover);
         cudaMalloc(&p, 4);
         if (!sigsetjmp(back, 1))
             *(volatile int *)p = 1;
         puts("went on");
     }},
    {"handler_raises_again",
     [] {
         signal(SIGUSR1, [](int number) { signal(number, SIG_DFL), raise(number); });
         bad(), raise(SIGUSR1);
     }},
    {"one_shot_fault_handler",
     [] {
         struct sigaction action = {};
         action.sa_handler = [](int) {};
         action.sa_flags = SA_RESETHAND;
         sigaction(SIGSEGV, &action, nullptr);
         bad(), probe_null();
     }},
    {"abort_handler_returns", [] { signal(SIGABRT, [](int) {}), bad(), abort(); }},
    {"handled_abort_signal", [] { signal(SIGABRT, [](int) {}), raise(SIGABRT), good(); }},
    {"handler_exits_during_kernel",
     [] {
         atexit([] { cudaDeviceSynchronize(); });
         interrupt_kernel([](int) { exit(0); });
     }},
    {"terminated_during_kernel", [] { interrupt_kernel([](int) { kill(getpid(), SIGTERM); }); }},
    {"hangup", [] { good(), raise(SIGHUP); }},
    {"hangup_after_error", [] { bad(), raise(SIGHUP); }},
    {"killed_after_error", [] { bad(), raise(SIGKILL); }},
    {"default_actions",
     [] {
         good();
         printf("%d %d\n", signal(SIGTERM, SIG_IGN) == SIG_DFL,
                signal(SIGSEGV, recover) == SIG_DFL);
     }},
    {"terminated_after_handled_fault",
     [] { signal(SIGSEGV, recover), good(), probe_null(), await_termination(); }},
    {"main_leaves", [] { good(), pthread_exit(nullptr); }},
    {"error_after_main_leaves",
     [] {
         std::thread([main = pthread_self()] { pthread_join(main, nullptr), bad(); }).detach();
         pthread_exit(nullptr);
     }},
    {"terminated_after_main_leaves",
     [] {
         std::thread([main = pthread_self()] {
             pthread_join(main, nullptr), await_termination();
         }).detach();
         pthread_exit(nullptr);
     }},
    {"error_after_ruined_heap", [] { good(), ruin_heap(), bad(); }},
};

int main(int, char **argv)
{
    words = argv;
    for (const Scene &scene : scenes)
        if (strcmp(scene.name, argv[1]) == 0)
            return scene.play(), 0;
    return 99;
}
