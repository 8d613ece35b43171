/* Threads swap 16-byte messages through a pool of shared bytes. At offset 20 the slots are not
 * aligned to 16, which capability 1.x lets through and later ones do not.
 *
 *     cuemu run stage_messages.c --grid 1 --block 64 --shmem 3200
 *         --cc 1.3           right, with a warning
 *         --cc 2.0           faults
 *         --arg offset=32    correct
 */
#include <cuemu/kernel.h>

enum { SLOT_BYTES = 48 };

struct __align__(16) message
{
    int id;
    float x, y, z;
};

__global__ void stage_messages(struct message *out, int offset)
{
    extern __shared__ __align__(16) char pool[];
    int self = threadIdx.x, partner = blockDim.x - 1 - self;
    struct message mine = {self, 1.0f * self, 2.0f * self, 3.0f * self};
    *(struct message *)&pool[offset + self * SLOT_BYTES] = mine;
    __syncthreads();
    out[self] = *(struct message *)&pool[offset + partner * SLOT_BYTES];
}

CUEMU_DEFAULTS(stage_messages, "out=empty:64 offset=20");
