// The host and a running kernel pass a value each way, through flags of system scope.
#include <cstdio>

struct mailbox {
    int question, asked, answer, answered;
};

__global__ void reply(mailbox *box)
{
    while (!__nv_atomic_load_n(&box->asked, __NV_ATOMIC_ACQUIRE)) {
    }
    box->answer = 2 * box->question;
    __nv_atomic_store_n(&box->answered, 1, __NV_ATOMIC_RELEASE);
}

int main()
{
    mailbox *box;
    cudaHostAlloc(&box, sizeof *box, cudaHostAllocMapped);
    *box = {};
    reply<<<1, 1>>>(box);
    box->question = 21;
    __atomic_store_n(&box->asked, 1, __ATOMIC_RELEASE);
    while (!__atomic_load_n(&box->answered, __ATOMIC_ACQUIRE)) {
    }
    printf("%d\n", box->answer);
    cudaDeviceSynchronize();
    return cudaFreeHost(box);
}
