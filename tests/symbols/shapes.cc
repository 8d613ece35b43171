/* Variables whose types and values test_types.c reads through their debug information. */
namespace geometry
{
template <int N> struct vec {
    float at[N];
    static int instances;
};
enum class axis : signed char { back = -1, x, y };
} // namespace geometry

struct base {
    short id;
};

struct node : base {
    const node *next;
    union {
        int whole;
        unsigned char parts[4];
    };
    int low : 3;
    unsigned high : 9;
    geometry::axis axis;
    bool flag;
};

struct __half {
    unsigned short bits;
};

struct alignas(16) float4 {
    float x, y, z, w;
};

struct __attribute__((packed)) tight {
    char tag;
    double value;
};

node list = {{7}, nullptr, {0x01020304}, -2, 300, geometry::axis::back, true};
geometry::vec<3> point = {{0.1F, 100, 1e20F}};
float4 colour = {1, 2.5F, -0.0F, 1.0F / 3};
__half halves[2] = {{0x3555}, {0xfc00}};
tight packet = {'\n', 0.1};
extern const int grid[2][12] = {{1, 2}};
char word[8] = "a\"\033";
const float *const *volatile pointers;
int (*rows)[4];
void (*callbacks[2])(int, const char *);
unsigned long long largest = ~0ULL;
int &reference = list.whole;

extern "C" int anchor()
{
    return [](int from) { return from + 1; }(list.id);
}
