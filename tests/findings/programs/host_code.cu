// Host code that touches what is the device's, and work that nothing orders.
#include "scene.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// error[invalid-pointer]
SCENE(host_reads_device_memory)
{
    host[0] = device[1];
}

// error[use-after-free]
SCENE(host_writes_freed_memory)
{
    cudaFree(managed);
    managed[0] = 1;
}

// error[out-of-bounds]
SCENE(host_runs_off_managed_memory)
{
    managed[1024] = 1;
}

// error[invalid-pointer]
SCENE(free_of_device_memory)
{
    free(device);
}

// error[api-misuse]
SCENE(free_of_pinned_memory)
{
    free(pinned);
}

__constant__ int factor;
__device__ int product;

__global__ void multiply()
{
    product = factor + 1;
}

// error[invalid-pointer]
SCENE(host_uses_device_variables)
{
    factor = 2;
    multiply<<<1, 1>>>();
    cudaDeviceSynchronize();
    host[0] = product;
}

// error[race]
SCENE(two_streams_write)
{
    put<<<1, 1, 0, first>>>(device);
    cudaMemsetAsync(device, 0, 4, second);
}

// error[race]
SCENE(host_reads_early)
{
    put<<<1, 1>>>(managed);
    host[0] = managed[1];
    host[0] = managed[0];
}

// error[race]
SCENE(system_writes_early)
{
    int ends[2];
    if (pipe(ends) != 0 || write(ends[1], "data", 4) != 4)
        return;
    cudaMemcpyAsync(device, pinned, 4, up, first);
    syscall(SYS_read, ends[0], pinned, 4);
    cudaStreamSynchronize(first);
}

// unchecked[race] CUDA_LAUNCH_BLOCKING=1
SCENE(blocking_launches_hide_races)
{
    put<<<1, 1, 0, first>>>(device);
    put<<<1, 1, 0, second>>>(device);
}

// error[api-misuse]
SCENE(call_after_fork)
{
    if (fork() == 0) {
        cudaMemset(device, 0, 4);
        _exit(0);
    }
    wait(NULL);
}

static void synchronize(void *)
{
    cudaDeviceSynchronize();
}

// error[api-misuse]
SCENE(call_from_callback)
{
    cudaLaunchHostFunc(first, synchronize, NULL);
}

// error[api-misuse]
SCENE(bad_handles)
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaStreamDestroy(0);
    cudaStreamSynchronize((cudaStream_t)host);
    cudaStreamSynchronize((cudaStream_t)event);
    cudaEventRecordWithFlags(event, first, cudaEventRecordExternal);
    cudaStreamWaitEvent(first, event, cudaEventWaitExternal);
    cudaStreamDestroy(first);
    cudaEventRecord(event, first);
}

extern "C" int read_uninstrumented(const int *place);
extern "C" void call_uninstrumented(void (*function)());

// unchecked[race]
SCENE(uninstrumented_reader)
{
    put<<<1, 1>>>(managed);
    read_uninstrumented(managed);
}

// unchecked[race]
SCENE(uninstrumented_caller)
{
    call_uninstrumented([] { put<<<1, 1>>>(managed); });
    cudaFree(managed);
}

__global__ void announce(volatile int *flag)
{
    __threadfence_system();
    *flag = 1;
}

// unchecked[race]
SCENE(plain_poll)
{
    announce<<<1, 1>>>(pinned);
    while (!*pinned)
        usleep(1);
}

// unchecked[race]
SCENE(stream_from_code_loaded_late)
{
    const auto create =
        (cudaError_t(*)(cudaStream_t *, unsigned))dlsym(RTLD_DEFAULT, "cudaStreamCreateWithFlags");
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    put<<<1, 1>>>(device);
    create(&first, cudaStreamNonBlocking);
    put<<<1, 1, 0, first>>>(device);
}
