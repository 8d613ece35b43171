// Correct idioms with volatile accesses and atomics, and the bugs that resemble them. Each kernel
// takes zeroed memory. test_idioms.c lists what each must give.
#include <assert.h>
#include <stdint.h>

// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter, bugprone-infinite-loop):
// the kernels share a signature, and Clang does not see what atomics and PTX write
#define KERNEL(name) extern "C" __global__ void name(int *cells, int *out)
#define ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))

/* ---- Polls ---- */

__device__ int load_volatile(const int *p)
{
    return *(const volatile int *)p;
}

__device__ bool is_set(const int *p)
{
    return load_volatile(p) != 0;
}

__device__ void load_into(const int *p, int &value)
{
    asm volatile("ld.volatile.global.s32 %0, [%1];" : "=r"(value) : "l"(p));
}

struct Flag {
    int *at;
    int seen, sum, count;
    __device__ bool ready() const { return is_set(at); }
    __device__ void refresh() { seen = load_volatile(at); }
    __device__ void add() { sum += load_volatile(at); }
};

struct Pair {
    int status, value;
};

__device__ Pair load_pair(const int *p)
{
    Pair pair;
    pair.status = load_volatile(p);
    pair.value = 1;
    return pair;
}

/* The first warp raises the flag and leaves. With seed 0 that comes first, so one read is enough.
 */
__device__ bool raises(int *flag)
{
    if (threadIdx.x == 0)
        *(volatile int *)flag = 1;
    return threadIdx.x < 32;
}

#define READER(name, ...)                                                                          \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        volatile int *const flag = cells;                                                          \
        Flag member = {cells, 0, 0, 3};                                                            \
        int seen = 0;                                                                              \
        if (raises(cells))                                                                         \
            return;                                                                                \
        __VA_ARGS__;                                                                               \
        out[ID] = seen + member.sum + (flag != nullptr);                                           \
    }

// clang-format off
READER(waits, while (*flag == 0) {})
READER(waits_in_helper, while (load_volatile(cells) == 0) {})
READER(waits_in_member, while (!member.ready()) {})
READER(waits_for_member, do member.refresh(); while (!member.seen))
READER(waits_with_ptx, do load_into(cells, seen); while (!seen))
READER(waits_for_struct, while (load_pair(cells).status == 0) {})
READER(waits_in_lambda, auto look = [&] { seen = *flag; }; while (!seen) look())
READER(waits_through_pointer, int (*look)(const int *) = load_volatile; while (!look(cells)) {})
READER(waits_with_variable, for (bool done = false; !done;) if (*flag) done = true)
READER(waits_with_break, for (;;) if (is_set(cells)) break)
READER(waits_with_return, for (int i = 0; i < 9; i++) if (*flag) return)
READER(waits_with_vote, while (__any_sync(~0U, *flag == 0)) {})
READER(waits_after_priming, seen = *flag; while (!seen) seen = *flag)
READER(waits_after_test, if (!is_set(cells)) while (!is_set(cells)) {})
READER(waits_after_priming_in_place, seen = *flag; while (!seen) seen = load_volatile(cells))
READER(waits_for_array, int got[2]; while (!seen) { for (int i = 0; i < 2; i++) got[i] = *flag; for (int each : got) seen += each; })
READER(tests, if (*flag) seen = 1)
READER(tests_in_helper, if (is_set(cells)) seen = 1)
READER(tests_with_ptx, load_into(cells, seen))
READER(tests_and_waits_elsewhere, while (is_set(cells + 1)) {} if (member.ready()) seen = 1)
READER(tests_in_counted_loop, for (int i = 0; i < 3; i++) if (load_volatile(cells)) seen++)
READER(tests_and_continues, for (int i = 0; i < 3; i++) { if (!*flag) continue; seen++; })
READER(tests_and_asserts, for (int i = 0; i < 3; i++) if (*flag) assert(i < 3))
READER(asserts_in_loop, for (int i = 0; i < 3; i++) assert(*flag < 2))
READER(adds_in_member, for (int i = 0; i < member.count; i++) member.add())
READER(adds_in_lambda, int n = 3; auto add = [&] { seen += *flag * n; }; for (int i = 0; i < n; i++) add())
READER(bounds_a_loop, const int n = *flag; for (int i = 0; i < n; i++) seen += i)
// clang-format on

KERNEL(waits_at_barrier)
{
    raises(cells);
    while (!__syncthreads_or(threadIdx.x == 40 && load_volatile(cells))) {
    }
}

KERNEL(waits_for_its_block)
{
    __shared__ int done;
    raises(cells);
    do {
        __syncthreads();
        if (threadIdx.x == 40)
            done = load_volatile(cells);
        __syncthreads();
    } while (!done);
}

__shared__ volatile int relayed[2];

__device__ bool is_relayed()
{
    return relayed[1];
}

KERNEL(waits_for_its_warp)
{
    if (raises(cells))
        return;
    do {
        __syncwarp();
        if (threadIdx.x == 40)
            relayed[threadIdx.x / 32] = load_volatile(cells);
        __syncwarp();
    } while (!relayed[threadIdx.x / 32]);
}

KERNEL(waits_through_getter)
{
    raises(cells);
    do {
        __syncthreads();
        if (threadIdx.x == 40)
            relayed[1] = load_volatile(cells);
        __syncthreads();
    } while (!is_relayed());
}

KERNEL(waits_for_its_turn)
{
    volatile int *const turn = cells + 1;
    const int ticket = atomicAdd(cells, 1);
    while (*turn != ticket) {
    }
    ++*out;
    __threadfence();
    ++*turn;
}

/* The helper that seeds this swap must not become a seed for its other callers. */
KERNEL(waits_for_swap)
{
    for (int seen = load_volatile(cells), old; (old = atomicCAS(cells, seen, seen + 1)) != seen;)
        seen = old;
}

/* Each half of the pair is a flag for one payload. */
KERNEL(waits_for_vector)
{
    if (blockIdx.x < 2 && threadIdx.x == 0) {
        out[blockIdx.x] = 7;
        __threadfence();
        ((volatile int *)cells)[blockIdx.x] = 1;
    } else if (threadIdx.x == 0) {
        int first = 0, second = 0;
        while (!first || !second)
            asm volatile("ld.volatile.v2.s32 {%0, %1}, [%2];"
                         : "=r"(first), "=r"(second)
                         : "l"(cells));
        out[blockIdx.x] = out[0] + out[1];
    }
}

KERNEL(waits_for_uncached_vector)
{
    if (ID == 0) {
        out[0] = 7;
        __threadfence();
        ((volatile int *)cells)[3] = 1;
    } else if (threadIdx.x == 0) {
        while (!__ldcv((const int4 *)cells).w) {
        }
        out[blockIdx.x] = out[0] + 1;
    }
}

KERNEL(waits_for_half_of_a_store)
{
    if (ID == 0) {
        out[0] = 7;
        __threadfence();
        *(volatile long long *)cells = 1LL << 32;
    } else if (threadIdx.x == 0) {
        while (!load_volatile(cells + 1)) {
        }
        out[blockIdx.x] = out[0] + 1;
    }
}

KERNEL(converges_without_syncwarp)
{
    __shared__ volatile int sums[64];
    sums[threadIdx.x] = 1;
    __syncthreads();
    do {
        if (threadIdx.x < 16)
            sums[threadIdx.x] += sums[threadIdx.x + 8];
    } while (__syncthreads_or(threadIdx.x == 0 && sums[0] < 3));
}

/* ---- Volatile accesses across blocks ---- */

KERNEL(memoizes)
{
    if (threadIdx.x == 0 && load_volatile(cells) != (int)blockIdx.x + 1)
        *(volatile int *)cells = (int)blockIdx.x + 1;
}

KERNEL(adds_across_blocks)
{
    if (threadIdx.x == 0)
        *(volatile int *)cells += 1;
}

KERNEL(raises_in_last_block)
{
    out[ID] = load_volatile(cells) + 1;
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == blockDim.x - 1)
        *(volatile int *)cells = 1;
}

/* ---- A look before an atomic ---- */

struct Table {
    Pair *slots;
    __device__ int &value_at(int slot) { return slots[slot].value; }
    __device__ int key_at(int slot) const { return slots[slot].status; }
    __device__ bool claim(int slot, int key)
    {
        const int old = atomicCAS(&slots[slot].status, 0, key);
        return old == 0 || old == key;
    }
};

__device__ void float_max(float *at, float value)
{
    atomicMax((int *)at, __float_as_int(value));
}

__device__ int best[4];

// clang-format off
KERNEL(checks_max) { if (ID > cells[ID % 2]) atomicMax(&cells[ID % 2], ID); }
KERNEL(checks_min_of_variable) { if (-ID >= best[ID % 4]) return; atomicMin(best + ID % 4, -ID); }
KERNEL(checks_float_max) { if (ID > *(float *)cells) float_max((float *)cells, ID); }
KERNEL(checks_for_last) { if (ID / 191 > *cells) atomicMax(cells, 1); }
KERNEL(checks_bit) { if (!(cells[ID / 32] >> ID % 32 & 1)) atomicOr(&cells[ID / 32], 1 << ID % 32); }
KERNEL(checks_new_max) { const int old = *cells, best = max(old, (int)ID); if (best != old) atomicMax(cells, best); }
KERNEL(checks_new_bits) { const int old = *cells, all = old | 1 << ID % 31; if (all != old) atomicOr(cells, all); }
KERNEL(counts_with_max) { const int old = *cells; if (old < 999) atomicMax(cells, old + 1); }
KERNEL(checks_visited) { if (!cells[ID % 5] && !atomicExch(&cells[ID % 5], 1)) out[ID] = 1; }
KERNEL(checks_room) { if (*cells < 9 && atomicAdd(cells, 1) < 9) out[ID] = 1; }
KERNEL(checks_stock) { if (*cells < 9) atomicAdd(cells, 1); }
KERNEL(checks_room_only_before) { if (*cells < 9) out[atomicAdd(cells, 1)] = 1; }
KERNEL(exchanges_for_max) { if (ID > *cells) atomicExch(cells, ID); }
KERNEL(checks_other_element) { if (ID > cells[ID % 2]) atomicMax(&cells[1 - ID % 2], ID); }
KERNEL(keeps_what_it_checked) { const int old = *cells; if (ID > old) atomicMax(cells, ID); out[ID] = old; }
KERNEL(reads_after_max) { atomicMax(cells, ID); if (*cells == ID) out[ID] = 1; }
KERNEL(reads_sum) { atomicAdd(cells, 1); out[ID] = *cells; }
KERNEL(reads_count_last) { out[atomicAdd(cells, 1)] = 1; if (ID == 191) cells[1] = *cells; }
KERNEL(checks_before_clearing) { if (ID == 0) *cells = 0; if (ID > *cells) atomicMax(cells, ID); }
// clang-format on

KERNEL(checks_slot_in_members)
{
    Table table = {(Pair *)cells};
    const int key = ID % 7 + 1;
    for (int slot = key % 3; table.key_at(slot) != key; slot++)
        if (table.key_at(slot) == 0 && table.claim(slot, key))
            break;
}

KERNEL(checks_through_accessor)
{
    Table table = {(Pair *)cells};
    if (ID > table.slots[ID % 2].value)
        atomicMax(&table.value_at(ID % 2), ID);
}

KERNEL(checks_and_reads_too)
{
    if (ID == 2)
        out[0] = *cells + 1;
    if (ID == 191 ? true : *cells < 0)
        atomicMax(cells, ID);
}

/* ---- Atomics on the word around a byte or a half. The test gives each its own array. ---- */

__device__ void add_to_byte(unsigned *word, unsigned shift, unsigned value)
{
    unsigned seen = *word, expected;
    do {
        expected = seen;
        const unsigned sum = ((expected >> shift) + value) & 0xff;
        seen = atomicCAS(word, expected, (expected & ~(0xffU << shift)) | sum << shift);
    } while (seen != expected);
}

enum { IN_HELPER, BY_OFFSET, BY_INDEX, BY_MASK, AS_HALF, BY_HALF_INDEX, AS_INT };

__device__ void count(unsigned char *bytes, int index, int form)
{
    unsigned char *const at = bytes + index;
    const size_t offset = (size_t)at & 3;
    if (form == IN_HELPER)
        add_to_byte((unsigned *)((size_t)at & ~(size_t)3), 8 * offset, 1);
    else if (form == BY_OFFSET)
        atomicAdd((unsigned *)(at - offset), 1U << 8 * offset);
    else if (form == BY_INDEX)
        atomicAdd((unsigned *)bytes + index / 4, 1U << index % 4 * 8);
    else if (form == BY_MASK)
        atomicAdd((unsigned *)((uintptr_t)at & ~3ULL), 1U << 8 * offset);
    else if (form == AS_HALF)
        atomicAdd((unsigned *)(at - ((size_t)at & 2)), (size_t)at & 2 ? 1U << 16 : 1U);
    else if (form == BY_HALF_INDEX)
        atomicAdd((unsigned *)((short *)bytes + (index / 2 & ~1)), index / 2 & 1 ? 1U << 16 : 1U);
    else
        atomicAdd((unsigned *)at, 1);
}

extern "C" __global__ void counts_byte(unsigned char *bytes, int index, int form)
{
    count(bytes, index, form);
}

extern "C" __global__ void counts_half_by_branch(short *half)
{
    if ((size_t)half & 2)
        atomicAdd((unsigned *)(half - 1), 1U << 16);
    else
        atomicAdd((unsigned *)half, 1U);
}

extern "C" __global__ void counts_shared_byte(int *out, int form)
{
    __shared__ __align__(4) unsigned char bytes[7];
    if (threadIdx.x == 0)
        bytes[4] = 0;
    __syncthreads();
    count(bytes, 4, form);
    __syncthreads();
    if (threadIdx.x == 0)
        *out = bytes[4];
}

extern "C" __global__ void counts_beside_store(unsigned char *bytes, int stored)
{
    if (threadIdx.x == 1)
        bytes[stored] = 9;
    else
        count(bytes, 0, IN_HELPER);
}

extern "C" __global__ void lowers_byte(unsigned char *bytes, int index)
{
    atomicAnd((unsigned *)((size_t)(bytes + index) & ~(size_t)3), ~(1U << index % 4 * 8));
}
// NOLINTEND(misc-unused-parameters, readability-non-const-parameter, bugprone-infinite-loop)
