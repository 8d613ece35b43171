// expect: clean
// Correct: two halves of one pinned buffer take turns. POSIX AIO fills one half while the other is
// copied back.
#include <aio.h>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
int main()
{
    const int half = 1000;
    float *host, *device;
    cudaMallocHost(&host, 2 * half * sizeof(float));
    cudaMalloc(&device, half * sizeof(float));
    for (int i = 0; i < 2 * half; i++)
        host[i] = 1;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMemcpyAsync(device, host, half * sizeof(float), cudaMemcpyHostToDevice, stream);
    aiocb request = {};
    request.aio_fildes = open("/dev/zero", O_RDONLY);
    request.aio_buf = host + half;
    request.aio_nbytes = half * sizeof(float);
    aio_read(&request);
    const aiocb *list[] = {&request};
    while (aio_error(&request) == EINPROGRESS)
        aio_suspend(list, 1, nullptr);
    printf("%s, ", strerror(aio_error(&request)));
    cudaStreamSynchronize(stream);
    printf("second half starts with %g\n", host[half]);
    return 0;
}
