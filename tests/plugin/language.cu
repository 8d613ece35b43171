// Kernels that check their own results, so a run that exits 0 has got them all right.
#include <algorithm>
#include <array>
#include <cassert>
#include <climits>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

template <typename T> __device__ T opaque(T value)
{
    volatile T hidden = value;
    return hidden;
}

__device__ void arithmetic()
{
    assert((int)opaque(1e20f) == INT_MAX && (int)opaque(-1e20f) == INT_MIN);
    assert((int)opaque(NAN) == 0 && (long long)opaque(NAN) == LLONG_MIN);
    assert((unsigned)opaque(-1e20f) == 0 && (unsigned)opaque(-0.5f) == 0);
    assert((unsigned)opaque(4e9f) == 4000000000u && (unsigned)opaque(5e9) == UINT_MAX);
    assert((int)opaque(-2147483648.5) == INT_MIN && (int)opaque(-2.9f) == -2);
    assert((int)opaque<double>(NAN) == INT_MIN && (unsigned char)opaque(300.f) == 44);
    assert(opaque(INT_MIN) / opaque(-1) == INT_MIN && opaque(INT_MIN) % opaque(-1) == 0);
    assert(opaque(7) / opaque(-1) == -7 && opaque(-7) / opaque(2) == -3);
    assert(opaque(1u) << opaque(33) == 0 && opaque(0x80000000u) >> opaque(33) == 0);
    assert(opaque(-8) >> opaque(40) == -1 && opaque(1ull) << opaque(33) == 1ull << 33);
    assert(opaque(INT_MAX) + 1 < 0);
    assert(__float_as_uint(opaque(0.f) / opaque(0.f)) == 0x7fffffff);
    assert(__float_as_uint(opaque(INFINITY) * 0.f + 1.f) == 0x7fffffff);
    assert(__float_as_uint(-opaque(NAN)) == 0x7fffffff);
    assert(__float_as_uint(fabsf(opaque(NAN))) == 0x7fffffff);
    assert(__double_as_longlong(opaque(0.) / opaque(0.)) == (long long)0xfff8000000000000);
    assert(opaque(1u) << opaque((1ll << 32) + 1) == 2);
    assert(__float_as_uint(sqrtf(opaque(-1.f))) == 0x7fffffff);
}

struct Named {
    int id = 5;
    __device__ virtual int name() const { return id; }
    virtual std::string describe() const { return "on the host only"; }
    __device__ virtual ~Named() {}
};
struct Left : virtual Named {
    __device__ int name() const override { return id + 1; }
};
struct Sized {
    __device__ virtual int size() const = 0;
};
struct Both : Left, Sized {
    __device__ int size() const override { return 9; }
};

struct Self {
    Self *self;
    int value;
    __device__ Self(int v) : self(this), value(v) {}
    __device__ Self(const Self &other) : self(this), value(other.value + 1) {}
    __device__ ~Self() { value = -1; }
};

__device__ Self make_self(int value)
{
    return Self(value);
}

__device__ int by_value(Self copy)
{
    return copy.self == &copy ? copy.value : -1;
}

__device__ void objects()
{
    Both both;
    Named *named = &both;
    Sized *sized = &both;
    assert(named->name() == 6 && sized->size() == 9);
    Named *heap = new Left;
    assert(heap->name() == 6);
    delete heap;

    Self self = make_self(3);
    assert(self.self == &self && by_value(self) == 4);
    Self *many = new Self[2]{make_self(1), 2};
    assert(many[0].self == many && many[1].value == 2);
    delete[] many;

    int total = 0;
    auto add = [&](int amount) { total += amount; };
    for (int amount : {1, 2, 3})
        add(amount);
    std::array<int, 3> values = {{4, 9, 2}};
    assert(total == 6 && *std::max_element(values.begin(), values.end()) == 9);
}

struct Bits {
    unsigned low : 3, middle : 11;
    int high : 18;
    char tail;
};
struct __attribute__((packed)) Packed {
    char tag;
    int value;
};
struct Counter {
    int count;
    __device__ Counter() {}
};
struct Empty {
};

__shared__ Counter file_counter;
__device__ int numbers[3] = {10, 20, 30};
__device__ int *middle = &numbers[1];
__constant__ const char *const words[] = {"zero", "one"};
static const short squares[] = {0, 1, 4, 9};
struct Limits {
    static constexpr int most = 7;
};

__device__ int next_ticket()
{
    static int ticket = 100;
    return ticket++;
}

__device__ int ignore(Empty, int value)
{
    return value;
}

__device__ void storage()
{
    __shared__ Bits bits[2];
    __shared__ Packed packed[2];
    __shared__ Counter counter;
    __shared__ Empty empty;
    __shared__ union {
        float real;
        unsigned pattern;
    };
    int one = opaque(1);
    bits[one].low = 5;
    bits[one].high = -3;
    bits[one].middle = 2047;
    bits[one].low++;
    assert(bits[1].low == 6 && bits[1].middle == 2047 && bits[1].high == -3);
    Bits own[2] = {};
    own[one].middle = 77;
    assert(own[1].middle == 77 && own[one].low == 0);
    packed[one].value = 12345;
    counter.count = file_counter.count = packed[1].value;
    real = 1.f;
    assert(pattern == 0x3f800000 && counter.count == 12345 && ignore(empty, 2) == 2);

    assert(*middle == 20 && middle == numbers + 1 && words[one][2] == 'e' && "abc"[one] == 'b');
    assert(squares[one + 2] == 9 && std::min(Limits::most, one + 9) == 7);
    assert(std::max(threadIdx.x, blockDim.y) == 1 && (&gridDim.x)[one] == 1);
    assert(next_ticket() == 100 && next_ticket() == 101);
    int *either[] = {&numbers[2], &counter.count};
    assert(*either[one] == 12345 && *either[one - 1] == 30);

    float four[4] = {1, 2, 3, 4};
    __shared__ float4 wide;
    wide = *reinterpret_cast<float4 *>(four);
    memcpy(four, &wide.z, one * 8);
    memset(&wide, 0, one * 4);
    assert(four[1] == 4 && wide.x == 0 && wide.y == 2);
    __shared__ int exponent;
    float whole;
    assert(frexpf(opaque(8.f), &exponent) == 0.5f && exponent == 4);
    assert(modff(opaque(2.5f), &whole) == 0.5f && whole == 2);
}

__device__ int tangle(int n)
{
    int steps = 0;
    if (n & 1)
        goto odd;
    while (n > 0) {
        n--;
    odd:
        n--;
        steps++;
    }
    switch (steps) {
    case 3:
        return 30;
    case 4:
        return 40;
    default:
        return 0;
    }
}

struct Argument {
    int value;
    __host__ __device__ Argument(int v) : value(v) {}
    __host__ __device__ Argument(const Argument &other) : value(other.value) {}
};

template <int Threads>
__global__ void __launch_bounds__(Threads * 2)
    everything(Argument argument, char letter, double3 point, bool flag)
{
    assert(argument.value++ == 4 && letter == 'x' && point.z == 3 && flag);
    arithmetic();
    objects();
    storage();
    assert(tangle(opaque(5)) == 30 && tangle(opaque(8)) == 40);
    printf("done\n");
}

int main()
{
    std::vector<int> host_only(3);
    everything<1><<<1, 1>>>(Argument(4), 'x', make_double3(1, 2, 3), true);
    return cudaDeviceSynchronize();
}
