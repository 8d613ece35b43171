// Without the plugin, faults show only as signals.
#include <cuemu/kernel.h> // NOLINTBEGIN(misc-unused-parameters): all take the same three

// error[arithmetic] <<<1, 1>>>(0)
__global__ void divides(int *data, int *unset, int n)
{
    data[0] = 7 / n;
}

// error[assert] <<<1, 1>>>(0)
__global__ void traps(int *data, int *unset, int n)
{
    __builtin_trap();
}

// clean <<<1, 1>>>(255)
// error[out-of-bounds] <<<1, 1>>>(256)
__global__ void stores_at(int *data, int *unset, int n)
{
    data[n] = 1;
}

// error[out-of-bounds] <<<1, 1>>>(4) --shmem 16
__global__ void stores_in_shared(int *data, int *unset, int n)
{
    CUEMU_DYNAMIC_SHARED(int, cells);
    cells[n] = 1;
}

// error[null-pointer] <<<1, 1>>>(0)
// error[out-of-bounds] <<<1, 1>>>(1)
__global__ void stores_nowhere(int *data, int *unset, int n)
{
    *(int *)((size_t)n << 62) = 1;
}
// NOLINTEND(misc-unused-parameters)
