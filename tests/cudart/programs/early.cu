// Host code that uses memory while a stream may still be using it, and code that only seems to.
// The first argument picks a scene. With a second, the scene leaves out the wait marked `unless`,
// and the finding belongs on the line marked "early".
#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <numeric>
#include <poll.h>
#include <sstream>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

enum { N = 64, LARGE = 5000 };

struct Job {
    int count, total;
    int *data;
    char path[16];
};
struct Triple {
    int a, b, c;
};

__managed__ int counter, limit = 7, table[LARGE];

__global__ void fill(int *out, int count, int step = 1)
{
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        out[i * step] = 3;
}
__global__ void sum(const int *in, int *out)
{
    atomicAdd(out, in[threadIdx.x]);
}
__global__ void copy(int *out, const int *in)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i];
}
// Every thread reads all of the input.
__global__ void scan(int *out, const int *in, int count)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += in[i];
    out[threadIdx.x] = total;
}
__global__ void run(Job *job)
{
    atomicAdd(&job->total, job->count);
}
__global__ void fill_job(Job job)
{
    job.data[threadIdx.x] = 3;
}
__global__ void count()
{
    atomicAdd(&counter, limit), table[LARGE - 1 - threadIdx.x] = 3;
}
__global__ void publish(int *data, int *flag)
{
    *data = 3, *flag = 1;
}
__global__ void announce(int *data, volatile int *flag)
{
    *data = 3, __threadfence_system(), *flag = 1;
}
__global__ void add_with_fence(int *total)
{
    __threadfence(), atomicAdd(total, 3);
}
__global__ void look(volatile int *stop, int *out)
{
    *out = *stop;
}

__global__ void name(const char **out, int i)
{
    *out = i ? "beta" : "alpha";
}
__global__ void measure(const char *text, int *length)
{
    for (*length = 0; text[*length];)
        ++*length;
}

// From elsewhere.c, which is no CUDA source, and from unseen.c, which the plugin does not compile.
extern "C" {
void spin_elsewhere(const volatile int *flag);
int read_elsewhere(const int *values, int count);
void write_unseen(int *place, int value);
int read_unseen(const int *place);
void call_unseen(void (*function)());
}

static bool is_faulty;
static int *m, *pinned, *device;
static Job *job;

#define unless(wait) (is_faulty ? cudaSuccess : (wait))
#define WAIT unless(cudaDeviceSynchronize())

template <typename T> static T *managed(size_t count)
{
    T *memory;
    cudaMallocManaged(&memory, count * sizeof(T));
    return (T *)memset((void *)memory, 0, count * sizeof(T));
}

static void show(int value)
{
    printf("%d\n", value);
}

__attribute__((optimize("O3"), noinline)) static int sum_of_a(const Triple *triples, int count)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += triples[i].a; // early
    return total;
}

__attribute__((optimize("O2"), noipa)) static int counter_if(bool is_done, int guess)
{
    return is_done ? counter : guess;
}

struct Row {
    int cells[N];
};

__attribute__((noipa)) static Row blank_row()
{
    return {};
}

// clang-format off
static const struct Scene {
    const char *name;
    void (*play)();
} scenes[] = {
    {"last_element", [] {
        fill<<<1, N>>>(m, LARGE), WAIT;
        show(m[LARGE - 1]); // early
    }},
    {"one_of_many", [] {
        fill<<<1, 1>>>(m + 300, 1), WAIT;
        int total = 0;
        for (int i = 0; i < 400; i++)
            total += m[i]; // early
        show(total);
    }},
    {"member", [] {
        job->count = 3;
        run<<<1, 1>>>(job);
        const int count = job->count;
        WAIT;
        show(count == 3 ? job->total : 0); // early
    }},
    {"input", [] {
        m[0] = 3;
        sum<<<1, N>>>(m, pinned);
        m[N] = m[1];
        WAIT;
        m[N - 1] = 1; // early
        cudaDeviceSynchronize(), show(*pinned);
    }},
    {"large_input", [] {
        int *in = managed<int>(1 << 20);
        sum<<<1, N>>>(in + 9, device), WAIT;
        for (int i = 0; i < N; i++)
            in[i] = 3; // early
        show(*in);
    }},
    {"large_output", [] {
        int *out = managed<int>(1 << 20);
        fill<<<1, N>>>(out, 1 << 9, 1 << 5), WAIT;
        show(out[(1 << 13) - 1] + out[1 << 13]); // early
    }},
    {"same_store", [] {
        fill<<<1, N>>>(m, N), WAIT;
        m[1] = 3; // early
        show(m[1]);
    }},
    {"variable", [] {
        limit = 3;
        count<<<1, 1>>>();
        table[0] = limit;
        WAIT;
        show(counter); // early
    }},
    {"variable_input", [] {
        count<<<1, 1>>>(), WAIT;
        limit = 3; // early
        show(limit);
    }},
    {"variable_by_pointer", [] {
        fill<<<1, N>>>(table, N), WAIT;
        show(table[5]); // early
    }},
    {"variable_by_copy", [] {
        *pinned = 3;
        cudaMemcpyToSymbolAsync(counter, pinned, 4, 0, cudaMemcpyHostToDevice), WAIT;
        show(counter); // early
    }},
    {"mapped_in_struct", [] {
        fill_job<<<1, N>>>(Job{N, 0, pinned}), WAIT;
        show(pinned[N - 1]); // early
    }},
    {"registered", [] {
        static int own[LARGE];
        cudaHostRegister(own, sizeof own, cudaHostRegisterMapped);
        fill<<<1, N>>>(own, LARGE), WAIT;
        show(own[LARGE / 2]); // early
    }},
    {"part_of_a_copy", [] {
        fill<<<1, N>>>(device, N);
        cudaMemcpyAsync(pinned + 8, device, 8, cudaMemcpyDeviceToHost);
        pinned[7] = pinned[10] = 1;
        WAIT;
        show(pinned[9]); // early
    }},
    {"library_call", [] {
        static int copy[LARGE];
        fill<<<1, N>>>(m, LARGE), WAIT;
        memcpy(copy, m, sizeof copy - limit * 4); // early
        show(copy[0]);
    }},
    {"short_string", [] {
        cudaMemsetAsync(m, 'a', 5), WAIT;
        show(strlen((char *)m) - 2); // early
    }},
    {"oldest_of_many", [] {
        int *parts[12];
        for (int *&part : parts)
            part = managed<int>(N);
        for (int *part : parts)
            fill<<<1, N>>>(part, N);
        WAIT;
        show(parts[0][1]); // early
    }},
    {"after_a_long_loop", [] {
        for (int i = 0; i < 300; i++)
            fill<<<1, 1>>>(m + i, 1);
        WAIT;
        show(m[299]); // early
    }},
    {"wrong_stream", [] {
        cudaStream_t used, idle;
        cudaStreamCreate(&used), cudaStreamCreate(&idle);
        fill<<<1, N, 0, used>>>(m, N);
        cudaStreamSynchronize(is_faulty ? idle : used);
        show(m[0]); // early
    }},
    {"event_too_soon", [] {
        cudaEvent_t event;
        cudaEventCreate(&event);
        fill<<<1, N>>>(m, N), cudaEventRecord(event), fill<<<1, N>>>(m + N, N);
        cudaEventSynchronize(event);
        const int first = m[N - 1];
        WAIT;
        show(first & m[N]); // early
    }},
    {"other_thread", [] {
        fill<<<1, N>>>(m, N), WAIT;
        std::thread([] {
            sigset_t all;
            sigfillset(&all), pthread_sigmask(SIG_BLOCK, &all, nullptr);
            m[LARGE - 1] = 0;
            show(m[2]); // early
        }).join();
    }},
    {"own_handler", [] {
        fill<<<1, N>>>(m, N);
        signal(SIGSEGV, [](int) { _exit(9); });
        m[N] = 1;
        WAIT;
        show(m[0]); // early
    }},
    {"written_out", [] {
        fill<<<1, N>>>(m, N), WAIT;
        show(fwrite(m + N - 1, 4, 3, fopen("/dev/null", "w"))); // early
    }},
    {"other_file", [] {
        fill<<<1, 1>>>(m, 1), WAIT;
        show(read_elsewhere(m, N));
    }},
    {"end_of_large_input", [] {
        int *in = managed<int>(1 << 17), *out = managed<int>(1 << 17);
        copy<<<1 << 8, 256>>>(out, in);
        in[1 << 16] = 3;
        WAIT;
        in[(1 << 16) - 1] = 3; // early
        show(in[1 << 16]);
    }},
    {"reread_input", [] {
        scan<<<1, N>>>(device, m, 3000);
        m[3000] = 3;
        WAIT;
        m[2999] = 3; // early
        show(m[3000]);
    }},
    {"first_of_many_launches", [] {
        for (int i = 0; i < 1000; i++)
            fill<<<1, 1>>>(m + i, 1);
        for (int i = 1000; i < LARGE; i++)
            m[i] = m[i - 1 + (i == 1000)];
        WAIT;
        show(m[0]); // early
    }},
    {"on_the_stack", [] {
        int own[6] = {};
        cudaHostRegister(own + 1, 4 * sizeof(int), cudaHostRegisterMapped);
        fill<<<1, N>>>(own + 1, 4);
        const int beside = own[0] + own[5];
        WAIT;
        show(own[4] + beside); // early
        cudaHostUnregister(own + 1);
    }},
    {"one_of_many_registered", [] {
        static int own[200][2];
        for (int *pair : own)
            cudaHostRegister(pair, sizeof *own, cudaHostRegisterMapped);
        fill<<<1, 1>>>(own[199], 1), WAIT;
        show(own[199][0]); // early
    }},
    {"end_of_a_struct", [] {
        fill<<<1, 1>>>(m + 2, 1), WAIT;
        static Triple kept;
        kept = *(Triple *)m; // early
        show(read_unseen(&kept.c));
    }},
    {"fill_algorithm", [] {
        sum<<<1, N>>>(m + 90, device), WAIT;
        std::fill(m, m + 100, 3); // early
        show(*m);
    }},
    {"copy_algorithm", [] {
        static int to[100];
        fill<<<1, 1>>>(m + 98, 1), WAIT;
        std::copy(m, m + 100, to); // early
        show(read_unseen(to + 98));
    }},
    {"accumulate", [] {
        fill<<<1, 1>>>(m + 77, 1), WAIT;
        show(std::accumulate(m, m + LARGE, 0)); // early
    }},
    {"vector", [] {
        fill<<<1, 1>>>(m + 77, 1), WAIT;
        const std::vector<int> all(m, m + LARGE); // early
        show(all[77]);
    }},
    {"printed_string", [] {
        char *text = strcpy((char *)m, "ab"), line[80];
        cudaMemsetAsync(text + 2, 'c', 1);
        snprintf(line, sizeof line, "%p %%s %*.*s %.2s", (void *)(text + 2), 3, 2, text, text);
        WAIT;
        show(snprintf(line, sizeof line, "%d%s", 1, text) - 1); // early
    }},
    {"streamed_string", [] {
        std::ostringstream stream;
        cudaMemsetAsync(strcpy((char *)m, "ab") + 2, 'c', 1), WAIT;
        stream << (char *)m; // early
        show(stream.str().size());
    }},
    {"copied_string", [] {
        cudaMemsetAsync((char *)m + 30, 3, 1), WAIT;
        const std::string text((char *)m, limit * 9); // early
        show(text[30]);
    }},
    {"parsed_number", [] {
        cudaMemsetAsync(m, '3', 1), WAIT;
        show(atoi((char *)m)); // early
    }},
    {"read_from_file", [] {
        cudaMemcpyAsync(device, pinned + 9, 4, cudaMemcpyHostToDevice), WAIT;
        show(fread(pinned, 16, 3, fopen("/dev/zero", "r"))); // early
    }},
    {"beside_a_flag", [] {
        *(volatile int *)m = 1;
        const int beside = *(volatile int *)(m + N);
        fill<<<1, N>>>(m, N), WAIT;
        show(m[1] + beside); // early
    }},
    {"volatile_sum", [] {
        fill<<<1, N>>>(m, N), WAIT;
        int sum = 0;
        for (int i = 0; i < 4; i++)
            sum += ((volatile int *)m)[i]; // early
        printf("%d\n", sum / 4);
    }},
    {"atomic_load", [] {
        fill<<<1, N>>>(m, N), WAIT;
        printf("%d\n", __atomic_load_n(m + 5, __ATOMIC_RELAXED)); // early
    }},
    {"sorted", [] {
        fill<<<1, N>>>(m, N), WAIT;
        qsort(m, 4, sizeof *m, [](const void *, const void *) { return 0; }); // early
        show(3);
    }},
    {"flag_never_polled", [] {
        announce<<<1, 1>>>(m, pinned);
        while (!is_faulty && !*(volatile int *)pinned) {}
        show(*m); // early
    }},
    {"fenced_sum", [] {
        add_with_fence<<<1, 1>>>(m), WAIT;
        show(*m); // early
    }},
    {"member_in_a_loop", [] {
        Triple *triples = managed<Triple>(N);
        fill<<<1, 1>>>(&triples[9].a, 1), WAIT;
        show(sum_of_a(triples, N));
    }},
    {"returned_struct", [] {
        sum<<<1, 1>>>(m + 40, device), WAIT;
        *(Row *)m = blank_row(); // early
        show(3);
    }},
    {"sent_message", [] {
        iovec parts[] = {{pinned, 4}, {m, 12}};
        msghdr message = {};
        message.msg_iov = parts, message.msg_iovlen = 2;
        fill<<<1, 1>>>(m + 2, 1), WAIT;
        show(sendmsg(-1, &message, 0) + 4); // early
    }},
    {"write_by_the_system", [] {
        pinned[9] = 1;
        cudaMemcpyAsync(device, pinned + 9, 4, cudaMemcpyHostToDevice), WAIT;
        syscall(SYS_read, open("/dev/zero", O_RDONLY), (long)pinned, 40);
        cudaDeviceSynchronize(), show(3); // early
    }},
    {"unseen_write", [] {
        sum<<<1, N>>>(m, device), write_unseen(m + N, 3), WAIT;
        write_unseen(m + N - 1, 3);
        cudaDeviceSynchronize(), show(m[N]); // early
    }},
    {"unseen_refill", [] {
        sum<<<1, N>>>(m, device), WAIT;
        write_unseen(m + 5, 3);
        sum<<<1, N>>>(m, device); // early
        show(m[5]);
    }},

    {"unseen_read", [] { fill<<<1, N>>>(m, N), WAIT, show(read_unseen(m + 1)); }},
    {"late_stream", [] {
        cudaStream_t stream;
        fill<<<1, N>>>(device, N), WAIT;
        auto create = (cudaError_t (*)(cudaStream_t *, unsigned))dlsym(
            RTLD_DEFAULT, "cudaStreamCreateWithFlags");
        create(&stream, cudaStreamNonBlocking);
        fill<<<1, N, 0, stream>>>(device, N), show(3);
    }},
    {"plain_poll", [] {
        announce<<<1, 1>>>(m, pinned), WAIT;
        while (!*pinned)
            usleep(1);
        show(*m);
    }},
    {"unseen_caller", [] {
        call_unseen([] { fill<<<1, N>>>(m, N), WAIT; });
        cudaDeviceSynchronize(), show(3);
    }},

    {"device_rewrites_input", [] {
        for (int i = 0; i < 3; i++) {
            copy<<<1, N>>>(m + N, m), cudaMemsetAsync(m + 3, i, 8), fill<<<1, N>>>(m, 9, 2);
            cudaMemcpyAsync(m + N + 1, device, 4, cudaMemcpyDeviceToHost);
        }
        cudaMemcpy(m + 7, device, 8, cudaMemcpyDeviceToHost), show(*m);
    }},
    {"members_tested_at_once", [] {
        struct alignas(4) Bytes { char a, b, c, d; } *bytes = (Bytes *)m;
        cudaMemsetAsync(&bytes->b, 1, 1);
        show(bytes->a == 0 && bytes->d == 0 ? 3 : 0);
    }},
    {"volatile_store_to_input", [] {
        sum<<<1, N>>>(m, device);
        *(volatile int *)m = 3;
        cudaDeviceSynchronize(), show(*m);
    }},
    {"busy_handler", [] {
        const itimerval often = {{0, 100}, {0, 100}}, never = {};
        fill<<<1, N>>>(m, N, 2);
        signal(SIGALRM, [](int) { m[3]++, ++*(volatile int *)pinned; });
        setitimer(ITIMER_REAL, &often, nullptr);
        for (int i = 0; i < 300000; i++)
            m[1] = 3;
        setitimer(ITIMER_REAL, &never, nullptr), show(m[1]);
    }},
    {"any_system_call", [] {
        int ends[2];
        pollfd *const asked = (pollfd *)(m + N + 1);
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends), strcpy((char *)(m + 2 * N), "/dev/null");
        fill<<<1, N>>>(m, N);
        *asked = {ends[0], POLLOUT, 0};
        show((ioctl(ends[0], FIONREAD, m + N) == 0) + poll(asked, 1, 0) +
             (open((char *)(m + 2 * N), O_RDONLY) >= 0));
    }},

    {"gaps", [] {
        Triple *triples = managed<Triple>(N);
        triples[9].a = 3;
        fill<<<1, N>>>(&triples->b, N, 3);
        show(sum_of_a(triples, N));
    }},
    {"branch_not_taken", [] { count<<<1, 1>>>(), show(counter_if(false, 3)); }},
    {"string_beside", [] {
        char copy[4];
        for (int at : {1, 70, 3900, 4085}) {
            char *text = strcpy((char *)m + at, "abc");
            cudaMemsetAsync(m, 'a', at);
            if (strspn(text, "cba") != 3)
                abort();
            cudaMemsetAsync(m, 'a', at), strcpy(copy, text), cudaDeviceSynchronize();
        }
        show(strlen(copy));
    }},
    {"volatile_poll", [] {
        publish<<<1, 1>>>(m, pinned);
        while (!*(volatile int *)pinned) {}
        show(*m);
    }},
    {"atomic_poll", [] {
        auto *flag = managed<std::atomic<int>>(1);
        publish<<<1, 1>>>(m, (int *)flag);
        while (!flag->load()) {}
        show(*m);
    }},
    {"variable_poll", [] {
        publish<<<1, 1>>>(m, &counter);
        while (!(volatile int &)counter) {}
        show(*m);
    }},
    {"poll_elsewhere", [] { publish<<<1, 1>>>(m, pinned), spin_elsewhere(pinned), show(*m); }},
    {"polling_thread", [] {
        std::thread reader([] {
            while (!*(volatile int *)pinned)
                std::this_thread::yield();
            show(*m);
        });
        publish<<<1, 1>>>(m, pinned), reader.join();
    }},
    {"stop_flag", [] { look<<<1, 1>>>(pinned, device), *pinned = 3, show(*pinned); }},
    {"elapsed_time", [] {
        cudaEvent_t start, end;
        float time;
        cudaEventCreate(&start), cudaEventCreate(&end);
        cudaEventRecord(start), fill<<<1, N>>>(m, N), cudaEventRecord(end);
        while (cudaEventElapsedTime(&time, start, end) == cudaErrorNotReady) {}
        show(*m);
    }},
    {"system_calls", [] {
        int ends[2];
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends), strcpy(job->path, "/dev/null");
        fill<<<1, N>>>(m, N), run<<<1, 1>>>(job), count<<<1, 1>>>();
        show((sendto(ends[0], m + N, 8, 0, nullptr, 0) == 8) +
             (read(ends[1], table + LARGE - 3, 8) == 8) + (fopen(job->path, "r") != nullptr));
    }},
    {"arguments", [] {
        int step = 1;
        void *arguments[] = {&job->data, &job->count, &step};
        job->count = 1, job->data = m;
        run<<<1, 1>>>(job);
        cudaLaunchKernel((void *)fill, 1, 1, arguments, 0, 0), cudaMalloc(&job->data, 4);
        cudaDeviceSynchronize(), show(*m);
    }},
    {"child", [] {
        int status;
        fill<<<1, N>>>(pinned, 1);
        if (fork() == 0)
            _exit(pinned[1] + 3);
        wait(&status), show(WEXITSTATUS(status));
    }},
    {"handler_and_fill", [] {
        signal(SIGSEGV, [](int) { _exit(9); });
        cudaMemsetAsync(m, 0, 4), m[1] = 3;
        show(m[1]), cudaDeviceSynchronize();
    }},
    {"device_string", [] {
        const char **slot = managed<const char *>(1);
        name<<<1, 1>>>(slot, 0), cudaDeviceSynchronize();
        const char *const text = is_faulty ? "the host's" : *slot;
        name<<<1, 1>>>(slot, 1), cudaFree(slot);
        measure<<<1, 1>>>(text + 2, m), cudaDeviceSynchronize(), show(*m);
    }},
    {"device_string_in_place", [] {
        name<<<1, 1>>>((const char **)pinned, 1), cudaDeviceSynchronize();
        measure<<<1, 1>>>(*(const char **)pinned, m), cudaDeviceSynchronize(), show(*m - 1);
    }},
    {"device_string_by_copy", [] {
        const char *text;
        name<<<1, 1>>>((const char **)device, 1);
        cudaMemcpy(&text, device, sizeof text, cudaMemcpyDeviceToHost), cudaFree(device);
        measure<<<1, 1>>>(text + 1, m), cudaDeviceSynchronize(), show(*m);
    }},
    {"fault", [] {
        fill<<<1, 1>>>(nullptr, 1);
        puts(cudaGetErrorName(cudaGetLastError()));
    }},
    {"busy_neighbours", [] {
        std::atomic<bool> is_over{false};
        auto work = [&](int *own) {
            FILE *const sink = fopen("/dev/null", "w");
            for (int i = 0; i < 200 || (i < 2000 && !is_over); i++)
                if (++*own, write(fileno(sink), own, 4) != 4)
                    abort();
        };
        std::thread left(work, m + N), right(work, m + N + 1);
        for (int i = 0; i < 200; i++)
            fill<<<1, N>>>(m, N);
        is_over = true, left.join(), right.join();
        cudaDeviceSynchronize(), show(*m);
    }},
};
// clang-format on

// Another program may load this one as a library, and call this in place of main.
extern "C" int play(int count, char **argv)
{
    is_faulty = count > 2;
    m = managed<int>(LARGE), job = managed<Job>(1);
    cudaMalloc(&device, N * sizeof(int)), cudaMemset(device, 0, N * sizeof(int));
    cudaHostAlloc(&pinned, N * sizeof(int), cudaHostAllocMapped);
    memset(pinned, 0, N * sizeof(int));
    for (const Scene &scene : scenes)
        if (strcmp(scene.name, argv[1]) == 0)
            return scene.play(), 0;
    return 99;
}

int main(int count, char **argv)
{
    return play(count, argv);
}
