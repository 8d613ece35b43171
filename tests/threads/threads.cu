// Workers, host threads and the runtime's own threads, all at once. The argument picks a scene.
// Flags lie in registered memory: ThreadSanitizer occupies the addresses of pinned and managed.
#include <cstdio>
#include <cstring>
#include <pthread.h>

enum { BLOCKS = 256, THREADS = 128, COUNT = BLOCKS * THREADS, HOST_THREADS = 4 };
enum { PLAINLY, WITH_RACE, WITH_OVERRUN, WITH_PRINTF, WITH_TICKET, WITH_UNSET, ENDINGS };

static int flags[HOST_THREADS];

// What only the last block does finds the other workers busy.
__global__ void count(char *marks, int *total, int ending)
{
    const int i = blockIdx.x * THREADS + threadIdx.x;
    int value = i;
    for (int round = 0; round < 100; round++)
        value = value * 3 % 127;
    if (ending != WITH_UNSET || i)
        marks[i] = value;
    atomicAdd(total, value);
    if (i != COUNT - 1)
        return;
    if (ending == WITH_RACE)
        marks[0] = -1;
    if (ending == WITH_OVERRUN)
        marks[COUNT] = 1;
    if (ending == WITH_PRINTF)
        printf("last %d\n", value);
    if (ending == WITH_TICKET)
        marks[i] = atomicAdd(total, 1);
    if (ending == WITH_UNSET)
        marks[i] += marks[0];
}

static int counted(int ending, cudaStream_t stream)
{
    char *marks;
    int *total, result = 0;
    cudaMalloc(&marks, COUNT);
    cudaMalloc(&total, sizeof *total);
    cudaMemsetAsync(total, 0, sizeof *total, stream);
    count<<<BLOCKS, THREADS, 0, stream>>>(marks, total, ending);
    cudaMemcpyAsync(&result, total, sizeof result, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    return result;
}

__global__ void await(volatile int *flag)
{
    while (!*flag)
        continue;
}

static void note_call(void *calls)
{
    ++*(int *)calls;
}

// The launch and the callback wait in their stream until this thread goes on to set the flag.
static void *use_a_stream(void *flag)
{
    cudaStream_t stream;
    cudaEvent_t done;
    int calls = 0;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreate(&done);
    const int total = counted(PLAINLY, stream);
    await<<<1, 2, 0, stream>>>((int *)flag);
    cudaLaunchHostFunc(stream, note_call, &calls);
    cudaEventRecord(done, stream);
    const bool was_waiting = cudaEventQuery(done) == cudaErrorNotReady;
    *(volatile int *)flag = 1;
    cudaEventSynchronize(done);
    printf("total %d, waited %d, calls %d\n", total, was_waiting, calls);
    cudaEventDestroy(done);
    cudaStreamDestroy(stream);
    return NULL;
}

int main(int, char **argv)
{
    if (strcmp(argv[1], "workers") == 0) {
        for (int ending = ENDINGS - 1; ending >= 0; ending--)
            if (ending != WITH_OVERRUN)
                printf("total %d\n", counted(ending, 0));
        counted(WITH_OVERRUN, 0);
        return 0;
    }
    pthread_t threads[HOST_THREADS];
    cudaHostRegister(flags, sizeof flags, cudaHostRegisterMapped);
    for (int i = 0; i < HOST_THREADS; i++)
        pthread_create(&threads[i], NULL, use_a_stream, &flags[i]);
    for (pthread_t thread : threads)
        pthread_join(thread, NULL);
}
