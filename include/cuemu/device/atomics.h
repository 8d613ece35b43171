/* atomics.h - the atomic functions, at device, _block and _system scope, for CUDA's own types.
 *
 * The runtime does the operation, and checks that the capability has it.
 */
#ifndef CUEMU_DEVICE_ATOMICS_H
#define CUEMU_DEVICE_ATOMICS_H

#include "atomic_bits.h"
#include "ordered_atomics.h"
#include "vector_types.h"

#define CUEMU_TYPE_OF_u16 CUEMU_TYPE_U16
#define CUEMU_TYPE_OF_i32 CUEMU_TYPE_I32
#define CUEMU_TYPE_OF_u32 CUEMU_TYPE_U32
#define CUEMU_TYPE_OF_i64 CUEMU_TYPE_I64
#define CUEMU_TYPE_OF_u64 CUEMU_TYPE_U64
#define CUEMU_TYPE_OF_f32 CUEMU_TYPE_F32
#define CUEMU_TYPE_OF_f64 CUEMU_TYPE_F64

#define CUEMU_WRAP_TYPES(X, ...) X(unsigned, u32, __VA_ARGS__)
#define CUEMU_SUB_TYPES(X, ...) CUEMU_WRAP_TYPES(X, __VA_ARGS__) X(int, i32, __VA_ARGS__)
#define CUEMU_WORD_TYPES(X, ...)                                                                   \
    CUEMU_SUB_TYPES(X, __VA_ARGS__) X(unsigned long long, u64, __VA_ARGS__)
#define CUEMU_INTEGER_TYPES(X, ...) CUEMU_WORD_TYPES(X, __VA_ARGS__) X(long long, i64, __VA_ARGS__)
#define CUEMU_CAS_TYPES(X, ...) CUEMU_WORD_TYPES(X, __VA_ARGS__) X(unsigned short, u16, __VA_ARGS__)
#define CUEMU_EXCH_TYPES(X, ...) CUEMU_WORD_TYPES(X, __VA_ARGS__) X(float, f32, __VA_ARGS__)
#define CUEMU_ADD_SCALARS(X, ...) CUEMU_EXCH_TYPES(X, __VA_ARGS__) X(double, f64, __VA_ARGS__)
#define CUEMU_ADD_TYPES(X, ...)                                                                    \
    CUEMU_ADD_SCALARS(X, __VA_ARGS__) X(float2, f32x2, __VA_ARGS__) X(float4, f32x4, __VA_ARGS__)

#define CUEMU_ATOMIC_UPDATE(type, tag, name, atomic, scope)                                        \
    CUEMU_REPLACEABLE type CUEMU_VARIANT(name, tag)(type * address, type value)                    \
    {                                                                                              \
        union cuemu_bits in = {0}, out;                                                            \
        in.tag = value;                                                                            \
        out.all = cuemu_rt_atomic(cuemu_rt_here(),                                                 \
                                  CUEMU_ATOMIC_FORM(atomic, CUEMU_TYPE_OF_##tag, scope), address,  \
                                  in.all, 0);                                                      \
        return out.tag;                                                                            \
    }

#define CUEMU_ATOMIC_COMPARE(type, tag, name, atomic, scope)                                       \
    CUEMU_REPLACEABLE type CUEMU_VARIANT(name, tag)(type * address, type expected, type value)     \
    {                                                                                              \
        return (type)cuemu_rt_atomic(cuemu_rt_here(),                                              \
                                     CUEMU_ATOMIC_FORM(atomic, CUEMU_TYPE_OF_##tag, scope),        \
                                     address, (unsigned long long)value & CUEMU_MASK_OF(type),     \
                                     (unsigned long long)expected & CUEMU_MASK_OF(type));          \
    }
#define CUEMU_MASK_OF(type) (~0ULL >> (64 - 8 * sizeof(type)))

#define CUEMU_ATOMIC_FAMILY(LIST, DEFINE, name, atomic)                                            \
    LIST(DEFINE, name, atomic, CUEMU_SCOPE_DEVICE)                                                 \
    LIST(DEFINE, name##_block, atomic, CUEMU_SCOPE_BLOCK)                                          \
    LIST(DEFINE, name##_system, atomic, CUEMU_SCOPE_SYSTEM)

CUEMU_ATOMIC_FAMILY(CUEMU_ADD_SCALARS, CUEMU_ATOMIC_UPDATE, atomicAdd, CUEMU_ATOMIC_ADD)
CUEMU_ATOMIC_FAMILY(CUEMU_SUB_TYPES, CUEMU_ATOMIC_UPDATE, atomicSub, CUEMU_ATOMIC_SUB)
CUEMU_ATOMIC_FAMILY(CUEMU_EXCH_TYPES, CUEMU_ATOMIC_UPDATE, atomicExch, CUEMU_ATOMIC_EXCH)
CUEMU_ATOMIC_FAMILY(CUEMU_INTEGER_TYPES, CUEMU_ATOMIC_UPDATE, atomicMin, CUEMU_ATOMIC_MIN)
CUEMU_ATOMIC_FAMILY(CUEMU_INTEGER_TYPES, CUEMU_ATOMIC_UPDATE, atomicMax, CUEMU_ATOMIC_MAX)
CUEMU_ATOMIC_FAMILY(CUEMU_WRAP_TYPES, CUEMU_ATOMIC_UPDATE, atomicInc, CUEMU_ATOMIC_INC)
CUEMU_ATOMIC_FAMILY(CUEMU_WRAP_TYPES, CUEMU_ATOMIC_UPDATE, atomicDec, CUEMU_ATOMIC_DEC)
CUEMU_ATOMIC_FAMILY(CUEMU_INTEGER_TYPES, CUEMU_ATOMIC_UPDATE, atomicAnd, CUEMU_ATOMIC_AND)
CUEMU_ATOMIC_FAMILY(CUEMU_INTEGER_TYPES, CUEMU_ATOMIC_UPDATE, atomicOr, CUEMU_ATOMIC_OR)
CUEMU_ATOMIC_FAMILY(CUEMU_INTEGER_TYPES, CUEMU_ATOMIC_UPDATE, atomicXor, CUEMU_ATOMIC_XOR)
CUEMU_ATOMIC_FAMILY(CUEMU_CAS_TYPES, CUEMU_ATOMIC_COMPARE, atomicCAS, CUEMU_ATOMIC_CAS)

/* A vector addition is atomic for each member, not as a whole. */
#define CUEMU_ATOMIC_ADD_VECTOR(type, tag, length_log, name, scope)                                \
    CUEMU_REPLACEABLE type CUEMU_VARIANT(name, tag)(type * address, type value)                    \
    {                                                                                              \
        return CUEMU_WIDE_ATOMIC(type,                                                             \
                                 CUEMU_ATOMIC_FORM(CUEMU_ATOMIC_ADD, CUEMU_TYPE_F32, scope) |      \
                                     (length_log) << CUEMU_ATOMIC_VECTOR_SHIFT,                    \
                                 address, CUEMU_TO_WIDE(type, value), 0);                          \
    }

#define CUEMU_ATOMIC_ADD_VECTORS(name, scope)                                                      \
    CUEMU_ATOMIC_ADD_VECTOR(float2, f32x2, 1, name, scope)                                         \
    CUEMU_ATOMIC_ADD_VECTOR(float4, f32x4, 2, name, scope)

CUEMU_ATOMIC_ADD_VECTORS(atomicAdd, CUEMU_SCOPE_DEVICE)
CUEMU_ATOMIC_ADD_VECTORS(atomicAdd_block, CUEMU_SCOPE_BLOCK)
CUEMU_ATOMIC_ADD_VECTORS(atomicAdd_system, CUEMU_SCOPE_SYSTEM)

CUEMU_INLINE void __threadfence_cluster(void)
{
    CUEMU_REQUIRE(90, "__threadfence_cluster");
    cuemu_rt_fence(cuemu_rt_here(), CUEMU_SCOPE_CLUSTER);
}

/* CUDA exchanges any 16-byte type. */
#define CUEMU_SWAP_WIDE(type, atomic, scope, address, value, expected)                             \
    CUEMU_WIDE_ATOMIC(type, CUEMU_ATOMIC_FORM(atomic, CUEMU_TYPE_U128, scope), address,            \
                      CUEMU_TO_WIDE(type, value), expected)

#ifdef __cplusplus
/* A program's own overload for such a type is preferred to these. */
#define CUEMU_WIDE_SWAPS(suffix, scope)                                                            \
    template <class T, char(*)[sizeof(T) == 16 ? 1 : -1] = nullptr>                                \
    CUEMU_INLINE T atomicCAS##suffix(T *address, T expected, T value)                              \
    {                                                                                              \
        static_assert(alignof(T) >= 16, "a 128-bit atomic needs a type aligned to 16 bytes");      \
        return CUEMU_SWAP_WIDE(T, CUEMU_ATOMIC_CAS, scope, address, value,                         \
                               CUEMU_TO_WIDE(T, expected));                                        \
    }                                                                                              \
    template <class T, char(*)[sizeof(T) == 16 ? 1 : -1] = nullptr>                                \
    CUEMU_INLINE T atomicExch##suffix(T *address, T value)                                         \
    {                                                                                              \
        static_assert(alignof(T) >= 16, "a 128-bit atomic needs a type aligned to 16 bytes");      \
        return CUEMU_SWAP_WIDE(T, CUEMU_ATOMIC_EXCH, scope, address, value, 0);                    \
    }

CUEMU_WIDE_SWAPS(, CUEMU_SCOPE_DEVICE)
CUEMU_WIDE_SWAPS(_block, CUEMU_SCOPE_BLOCK)
CUEMU_WIDE_SWAPS(_system, CUEMU_SCOPE_SYSTEM)
#else
#define CUEMU_ATOMIC(LIST, name, p, ...) CUEMU_BY_POINTER(LIST, name, p)(p, __VA_ARGS__)

/* C cannot name every 16-byte type, so those go by their bits. The function stands in the branch
 * that is not chosen for them. */
int cuemu_unchosen_atomic(void *address, ...);
#define CUEMU_SWAP_CASE(type, tag, unused) , type * : 1
#define CUEMU_SWAP(LIST, name, wide, p, ...)                                                       \
    __extension__({                                                                                \
        _Static_assert(sizeof *(p) == 16 || _Generic((p)LIST(CUEMU_SWAP_CASE, ), default : 0),     \
                       "CUDA has no such atomic for this type");                                   \
        __builtin_choose_expr(sizeof *(p) == 16, wide,                                             \
                              _Generic((p)LIST(CUEMU_POINTER_CASE, name), default                  \
                                       : cuemu_unchosen_atomic)(p, __VA_ARGS__));                  \
    })
#define CUEMU_EXCH(name, scope, p, ...)                                                            \
    CUEMU_SWAP(CUEMU_EXCH_TYPES, name,                                                             \
               CUEMU_SWAP_WIDE(CUEMU_POINTEE(p), CUEMU_ATOMIC_EXCH, scope, p, (__VA_ARGS__), 0),   \
               p, __VA_ARGS__)
#define CUEMU_CAS(name, scope, p, expected, ...)                                                   \
    CUEMU_SWAP(CUEMU_CAS_TYPES, name,                                                              \
               CUEMU_SWAP_WIDE(CUEMU_POINTEE(p), CUEMU_ATOMIC_CAS, scope, p, (__VA_ARGS__),        \
                               CUEMU_TO_WIDE(CUEMU_POINTEE(p), expected)),                         \
               p, expected, __VA_ARGS__)
#define atomicAdd(...) CUEMU_ATOMIC(CUEMU_ADD_TYPES, atomicAdd, __VA_ARGS__)
#define atomicAdd_block(...) CUEMU_ATOMIC(CUEMU_ADD_TYPES, atomicAdd_block, __VA_ARGS__)
#define atomicAdd_system(...) CUEMU_ATOMIC(CUEMU_ADD_TYPES, atomicAdd_system, __VA_ARGS__)
#define atomicSub(...) CUEMU_ATOMIC(CUEMU_SUB_TYPES, atomicSub, __VA_ARGS__)
#define atomicSub_block(...) CUEMU_ATOMIC(CUEMU_SUB_TYPES, atomicSub_block, __VA_ARGS__)
#define atomicSub_system(...) CUEMU_ATOMIC(CUEMU_SUB_TYPES, atomicSub_system, __VA_ARGS__)
#define atomicExch(...) CUEMU_EXCH(atomicExch, CUEMU_SCOPE_DEVICE, __VA_ARGS__)
#define atomicExch_block(...) CUEMU_EXCH(atomicExch_block, CUEMU_SCOPE_BLOCK, __VA_ARGS__)
#define atomicExch_system(...) CUEMU_EXCH(atomicExch_system, CUEMU_SCOPE_SYSTEM, __VA_ARGS__)
#define atomicMin(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicMin, __VA_ARGS__)
#define atomicMin_block(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicMin_block, __VA_ARGS__)
#define atomicMin_system(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicMin_system, __VA_ARGS__)
#define atomicMax(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicMax, __VA_ARGS__)
#define atomicMax_block(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicMax_block, __VA_ARGS__)
#define atomicMax_system(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicMax_system, __VA_ARGS__)
#define atomicInc(...) CUEMU_ATOMIC(CUEMU_WRAP_TYPES, atomicInc, __VA_ARGS__)
#define atomicInc_block(...) CUEMU_ATOMIC(CUEMU_WRAP_TYPES, atomicInc_block, __VA_ARGS__)
#define atomicInc_system(...) CUEMU_ATOMIC(CUEMU_WRAP_TYPES, atomicInc_system, __VA_ARGS__)
#define atomicDec(...) CUEMU_ATOMIC(CUEMU_WRAP_TYPES, atomicDec, __VA_ARGS__)
#define atomicDec_block(...) CUEMU_ATOMIC(CUEMU_WRAP_TYPES, atomicDec_block, __VA_ARGS__)
#define atomicDec_system(...) CUEMU_ATOMIC(CUEMU_WRAP_TYPES, atomicDec_system, __VA_ARGS__)
#define atomicAnd(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicAnd, __VA_ARGS__)
#define atomicAnd_block(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicAnd_block, __VA_ARGS__)
#define atomicAnd_system(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicAnd_system, __VA_ARGS__)
#define atomicOr(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicOr, __VA_ARGS__)
#define atomicOr_block(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicOr_block, __VA_ARGS__)
#define atomicOr_system(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicOr_system, __VA_ARGS__)
#define atomicXor(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicXor, __VA_ARGS__)
#define atomicXor_block(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicXor_block, __VA_ARGS__)
#define atomicXor_system(...) CUEMU_ATOMIC(CUEMU_INTEGER_TYPES, atomicXor_system, __VA_ARGS__)
#define atomicCAS(...) CUEMU_CAS(atomicCAS, CUEMU_SCOPE_DEVICE, __VA_ARGS__)
#define atomicCAS_block(...) CUEMU_CAS(atomicCAS_block, CUEMU_SCOPE_BLOCK, __VA_ARGS__)
#define atomicCAS_system(...) CUEMU_CAS(atomicCAS_system, CUEMU_SCOPE_SYSTEM, __VA_ARGS__)
#endif

#endif
