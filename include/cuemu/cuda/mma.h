/* mma.h - nvcuda::wmma: matrix products by a whole warp. */
#ifndef CUEMU_CUDA_MMA_H
#define CUEMU_CUDA_MMA_H

#include "cuda_bf16.h"

#if defined(__cplusplus) && defined(__CUDACC__)

#include "../device/matrix_calls.h"

namespace nvcuda
{
namespace wmma
{

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision
{
struct tf32;
}

namespace experimental
{
namespace precision
{
struct u4;
struct s4;
struct b1;
} // namespace precision

enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

namespace details
{

template <class T> struct element;

/* `depth` is the k that products of this type have, and `packed` how many share a stored one. */
#define CUEMU_MATRIX_ELEMENT(name, stored, in_memory, ptx_name, first_capability, product_depth,   \
                             count)                                                                \
    template <> struct element<name> {                                                             \
        typedef stored type;                                                                       \
        typedef in_memory memory;                                                                  \
        enum {                                                                                     \
            code = CUEMU_MATRIX_##ptx_name,                                                        \
            capability = first_capability,                                                         \
            depth = product_depth,                                                                 \
            packed = count                                                                         \
        };                                                                                         \
    };

CUEMU_MATRIX_ELEMENT(__half, __half, __half, f16, 70, 16, 1)
CUEMU_MATRIX_ELEMENT(__nv_bfloat16, __nv_bfloat16, __nv_bfloat16, bf16, 80, 16, 1)
CUEMU_MATRIX_ELEMENT(precision::tf32, float, float, tf32, 80, 8, 1)
CUEMU_MATRIX_ELEMENT(float, float, float, f32, 70, 0, 1)
CUEMU_MATRIX_ELEMENT(double, double, double, f64, 80, 4, 1)
CUEMU_MATRIX_ELEMENT(signed char, signed char, signed char, s8, 72, 16, 1)
CUEMU_MATRIX_ELEMENT(unsigned char, unsigned char, unsigned char, u8, 72, 16, 1)
CUEMU_MATRIX_ELEMENT(int, int, int, s32, 72, 0, 1)
CUEMU_MATRIX_ELEMENT(experimental::precision::s4, int, void, s4, 75, 32, 8)
CUEMU_MATRIX_ELEMENT(experimental::precision::u4, unsigned, void, u4, 75, 32, 8)
CUEMU_MATRIX_ELEMENT(experimental::precision::b1, unsigned, void, b1, 75, 128, 32)

template <class Use> struct role {
    enum { code = CUEMU_MATRIX_ACCUMULATOR };
};
template <> struct role<matrix_a> {
    enum { code = CUEMU_MATRIX_A };
};
template <> struct role<matrix_b> {
    enum { code = CUEMU_MATRIX_B };
};

template <class Layout> struct order;
template <> struct order<row_major> {
    static constexpr layout_t layout = mem_row_major;
};
template <> struct order<col_major> {
    static constexpr layout_t layout = mem_col_major;
};

constexpr bool is_shape(int m, int n, int k)
{
    return k == 4 || k == 32 || k == 128 ? m == 8 && n == 8
           : k == 8                      ? m == 16 && n == 16
           : k == 16                     ? m * n == 256 && (m == 8 || m == 16 || m == 32)
                                         : false;
}

} // namespace details

template <class Use, int m, int n, int k, class T, class Layout = void> struct fragment {
    typedef details::element<T> traits_;
    typedef typename traits_::type element_type;
    typedef element_type storage_element_type;

    static constexpr int role_ = details::role<Use>::code;
    static constexpr int rows_ = role_ == CUEMU_MATRIX_B ? k : m;
    static constexpr int columns_ = role_ == CUEMU_MATRIX_A ? k : n;
    static constexpr bool operand_ = role_ != CUEMU_MATRIX_ACCUMULATOR;
    static constexpr uint64_t form_ =
        CUEMU_MATRIX_FORM(m, n, k, traits_::code, traits_::code, traits_::code, traits_::code, 0);
    static_assert(details::is_shape(m, n, k) && (!operand_ || k == traits_::depth),
                  "wmma has no fragment of this shape and type");

    /* An operand in half always has 16, and repeats its elements to fill them. */
    enum {
        num_elements =
            operand_ && (int)traits_::code == CUEMU_MATRIX_f16 ? 16 : rows_ * columns_ / 32,
        num_storage_elements = num_elements / traits_::packed
    };

    alignas(sizeof(element_type) < 4 ? 4 : 8) element_type x[num_storage_elements];
};

namespace details
{

template <class Fragment>
CUEMU_INLINE void load(Fragment &to, const void *matrix, unsigned stride, layout_t layout)
{
    CUEMU_REQUIRE(Fragment::traits_::capability, "wmma of this type");
    Fragment loaded = {};
    cuemu_rt_load_fragment(
        cuemu_rt_here(), Fragment::form_ | (layout == mem_col_major ? CUEMU_MATRIX_BY_COLUMNS : 0),
        Fragment::role_, &loaded, matrix, stride);
    to = loaded;
}

template <int m, int n, int k, class T, class ALayout, class BLayout, class Addend, class Sum>
CUEMU_INLINE void multiply(fragment<accumulator, m, n, k, Sum> &d,
                           fragment<matrix_a, m, n, k, T, ALayout> a,
                           fragment<matrix_b, m, n, k, T, BLayout> b,
                           fragment<accumulator, m, n, k, Addend> c, unsigned flags)
{
    CUEMU_REQUIRE(element<T>::capability, "wmma of this type");
    fragment<accumulator, m, n, k, Sum> result = {};
    cuemu_rt_mma(cuemu_rt_here(),
                 CUEMU_MATRIX_FORM(m, n, k, element<T>::code, element<T>::code,
                                   element<Addend>::code, element<Sum>::code,
                                   CUEMU_MATRIX_WMMA | flags),
                 &result, &a, &b, &c);
    d = result;
}

/* As many copies of an integer's low bits as fill it. */
template <int count, class T> CUEMU_INLINE T repeated(T value)
{
    const unsigned bits = (1u << 32 / count) - 1;
    return (T)(((unsigned)value & bits) * (~0u / bits));
}

} // namespace details

template <class Use, int m, int n, int k, class T, class Layout>
CUEMU_INLINE void load_matrix_sync(fragment<Use, m, n, k, T, Layout> &to,
                                   const typename details::element<T>::memory *matrix,
                                   unsigned stride)
{
    static_assert(details::element<T>::packed == 1 ||
                      (details::order<Layout>::layout == mem_row_major) ==
                          ((int)details::role<Use>::code == CUEMU_MATRIX_A),
                  "with elements smaller than a byte, A is row_major and B is col_major");
    details::load(to, matrix, stride, details::order<Layout>::layout);
}

template <int m, int n, int k, class T>
CUEMU_INLINE void load_matrix_sync(fragment<accumulator, m, n, k, T> &to, const T *matrix,
                                   unsigned stride, layout_t layout)
{
    details::load(to, matrix, stride, layout);
}

template <int m, int n, int k, class T>
CUEMU_INLINE void store_matrix_sync(T *matrix, fragment<accumulator, m, n, k, T> from,
                                    unsigned stride, layout_t layout)
{
    CUEMU_REQUIRE(details::element<T>::capability, "wmma of this type");
    cuemu_rt_store_fragment(cuemu_rt_here(),
                            from.form_ | (layout == mem_col_major ? CUEMU_MATRIX_BY_COLUMNS : 0),
                            &from, matrix, stride);
}

template <class Use, int m, int n, int k, class T, class Layout>
CUEMU_INLINE void fill_fragment(fragment<Use, m, n, k, T, Layout> &to,
                                typename details::element<T>::type value)
{
    for (int i = 0; i < to.num_elements; i++)
        to.x[i] = value;
}

#define CUEMU_FILL_PACKED(T)                                                                       \
    template <class Use, int m, int n, int k, class Layout>                                        \
    CUEMU_INLINE void fill_fragment(fragment<Use, m, n, k, T, Layout> &to,                         \
                                    details::element<T>::type value)                               \
    {                                                                                              \
        to.x[0] = details::repeated<details::element<T>::packed>(value);                           \
    }

CUEMU_FILL_PACKED(experimental::precision::s4)
CUEMU_FILL_PACKED(experimental::precision::u4)
CUEMU_FILL_PACKED(experimental::precision::b1)

template <int m, int n, int k, class T, class ALayout, class BLayout, class Addend, class Sum>
CUEMU_INLINE void mma_sync(fragment<accumulator, m, n, k, Sum> &d,
                           const fragment<matrix_a, m, n, k, T, ALayout> &a,
                           const fragment<matrix_b, m, n, k, T, BLayout> &b,
                           const fragment<accumulator, m, n, k, Addend> &c, bool saturate = false)
{
    details::multiply(d, a, b, c, saturate ? CUEMU_MATRIX_SATURATE : 0);
}

CUEMU_INLINE void
bmma_sync(fragment<accumulator, 8, 8, 128, int> &d,
          const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> &a,
          const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> &b,
          const fragment<accumulator, 8, 8, 128, int> &c,
          experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC)
{
    if (operation == experimental::bmmaBitOpAND)
        CUEMU_REQUIRE(80, "bmmaBitOpAND");
    details::multiply(d, a, b, c, operation == experimental::bmmaBitOpXOR ? CUEMU_MATRIX_XOR : 0);
}

/* To nearest, with ties away from zero. */
CUEMU_INLINE float __float_to_tf32(float value)
{
    unsigned bits = __float_as_uint(value);
    return __uint_as_float(((bits & 0x7f800000) == 0x7f800000 ? bits : bits + 0x1000) & ~0x1fffu);
}

} // namespace wmma
} // namespace nvcuda

#endif

#endif
