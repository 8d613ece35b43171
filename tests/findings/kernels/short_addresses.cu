// Accesses through 32-bit shared addresses.

__device__ void store_shared(unsigned address)
{
    asm volatile("st.shared.u32 [%0], 1;" ::"r"(address) : "memory");
}

// On a GPU each of the three ends where the next begins.
// clean <<<1, 1>>>(3) --shmem 16
// error[out-of-bounds] <<<1, 1>>>(4) --shmem 16
// error[out-of-bounds] <<<1, 1>>>(-1) --shmem 16
__global__ void between_neighbours(int *data, int *unset, int n)
{
    __shared__ int before[4], middle[4];
    extern __shared__ int after[];
    before[0] = after[0] = 0;
    store_shared(__cvta_generic_to_shared(middle) + 4 * n);
}

// clean <<<1, 1>>>(0) --shmem 16
// error[out-of-bounds] <<<1, 1>>>(-1) --shmem 16
__global__ void before_dynamic_memory(int *data, int *unset, int n)
{
    __shared__ int fixed[4];
    extern __shared__ int rest[];
    fixed[0] = 0;
    store_shared(__cvta_generic_to_shared(rest) + 4 * n);
}

template <int Count> __device__ __forceinline__ void store_in_each(int index)
{
    __shared__ int cells[1 + Count % 2];
    store_shared(__cvta_generic_to_shared(cells) + 4 * index * (Count == 2));
    if constexpr (Count > 1)
        store_in_each<Count - 1>(index);
}

// clean <<<1, 1>>>(0)
// error[out-of-bounds] <<<1, 1>>>(1)
__global__ void forty_variables(int *data, int *unset, int n)
{
    store_in_each<40>(n);
}

// clean <<<1, 1>>>(0)
// error[invalid-pointer] <<<1, 1>>>(1)
// error[invalid-pointer] <<<1, 1>>>(1) --shmem 16
// error[invalid-pointer] <<<1, 1>>>(2)
// error[invalid-pointer] <<<1, 1>>>(3)
__global__ void no_shared_address(int *data, int *unset, int n)
{
    __shared__ int cell;
    const size_t addresses[] = {__cvta_generic_to_shared(&cell), 0, (size_t)data,
                                __cvta_generic_to_shared(data)};
    store_shared(addresses[n]);
}

// clean <<<1, 1>>>(1)
// error[out-of-bounds] <<<1, 1>>>(2)
__global__ void kept_in_16_bits(int *data, int *unset, int n)
{
    __shared__ int first[2], second[2];
    store_shared((uint16_t)__cvta_generic_to_shared(first) + 4 * n);
    store_shared((uint16_t)__cvta_generic_to_shared(second));
    data[0] = second[0] + 1;
}
