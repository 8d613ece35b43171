/* ordered_atomics.h - the __nv_atomic_ functions, which take a memory order and a scope.
 *
 * Each is written once, as a macro that takes the type. C++ wraps that in a template, and C in a
 * macro that finds the type. Orders and scopes are translated by arithmetic alone, which the plugin
 * can fold.
 */
#ifndef CUEMU_DEVICE_ORDERED_ATOMICS_H
#define CUEMU_DEVICE_ORDERED_ATOMICS_H

#include "atomic_bits.h"

#include <assert.h>

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};

enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

/* Tables of four bits to an entry. As in nvcc, consume is acquire and a thread's scope is its
 * block's. */
#define CUEMU_NV_ORDER(from, to) CUEMU_ORDER_##to << 4 * __NV_ATOMIC_##from
#define CUEMU_NV_SCOPE(name) CUEMU_SCOPE_##name << 4 * __NV_THREAD_SCOPE_##name
enum {
    CUEMU_NV_ORDERS = CUEMU_NV_ORDER(RELAXED, RELAXED) | CUEMU_NV_ORDER(CONSUME, ACQUIRE) |
                      CUEMU_NV_ORDER(ACQUIRE, ACQUIRE) | CUEMU_NV_ORDER(RELEASE, RELEASE) |
                      CUEMU_NV_ORDER(ACQ_REL, ACQ_REL) | CUEMU_NV_ORDER(SEQ_CST, SEQ_CST),
    CUEMU_NV_SCOPES = CUEMU_NV_SCOPE(BLOCK) | CUEMU_NV_SCOPE(CLUSTER) | CUEMU_NV_SCOPE(DEVICE) |
                      CUEMU_NV_SCOPE(SYSTEM)
};

#define CUEMU_ORDER_OF(order) (CUEMU_NV_ORDERS >> 4 * (order)&CUEMU_ORDER_MASK)
#define CUEMU_SCOPE_OF(scope) (CUEMU_NV_SCOPES >> 4 * (scope)&CUEMU_SCOPE_MASK)
#define CUEMU_MANNER(order, scope)                                                                 \
    (unsigned)(CUEMU_ORDER_OF(order) << CUEMU_ATOMIC_ORDER_SHIFT |                                 \
               CUEMU_SCOPE_OF(scope) << CUEMU_ATOMIC_SCOPE_SHIFT)

#define CUEMU_IS_REAL(T) (__builtin_classify_type((T)0) == __builtin_classify_type(0.0))
#define CUEMU_NUMBER_TYPE(T)                                                                       \
    (CUEMU_IS_REAL(T) ? (sizeof(T) == 4 ? CUEMU_TYPE_F32 : CUEMU_TYPE_F64)                         \
     : (T)-1 < 1      ? (sizeof(T) == 4 ? CUEMU_TYPE_I32 : CUEMU_TYPE_I64)                         \
                      : CUEMU_BITS_TYPE(sizeof(T)))

#define CUEMU_NV_CALL(atomic, type, manner, p, value, expected)                                    \
    cuemu_wide_atomic(CUEMU_ATOMIC_FORM(atomic, type, 0) | (manner), (void *)(p), value, expected)
#define CUEMU_NV_MOVE(T, atomic, manner, p, value, expected)                                       \
    CUEMU_NV_CALL(atomic, CUEMU_BITS_TYPE(sizeof(T)), manner, p, value, expected)

#define CUEMU_NV_LOAD(T, p, manner)                                                                \
    CUEMU_FROM_WIDE(T, CUEMU_NV_MOVE(T, CUEMU_ATOMIC_LOAD, manner, p, 0, 0))
#define CUEMU_NV_STORE(T, p, value, manner)                                                        \
    ((void)CUEMU_NV_MOVE(T, CUEMU_ATOMIC_STORE, manner, p, CUEMU_TO_WIDE(T, value), 0))

#define CUEMU_NV_EXCHANGE(T, p, value, manner)                                                     \
    __extension__({                                                                                \
        static_assert(sizeof(T) >= 4, "an atomic exchange takes 4, 8 or 16 bytes");                \
        CUEMU_FROM_WIDE(                                                                           \
            T, CUEMU_NV_MOVE(T, CUEMU_ATOMIC_EXCH, manner, p, CUEMU_TO_WIDE(T, value), 0));        \
    })

/* A GPU has one instruction for success and failure, which takes the order of both. */
#define CUEMU_NV_COMPARE(T, p, expected, value, success, manner)                                   \
    __extension__({                                                                                \
        static_assert(sizeof(T) >= 2, "an atomic compare-and-swap takes 2, 4, 8 or 16 bytes");     \
        T *const cuemu_place = (expected);                                                         \
        const cuemu_wide cuemu_wanted = CUEMU_TO_WIDE(T, *cuemu_place);                            \
        const cuemu_wide cuemu_found = CUEMU_NV_MOVE(                                              \
            T, CUEMU_ATOMIC_CAS, CUEMU_ORDER_OF(success) << CUEMU_ATOMIC_ORDER_SHIFT | (manner),   \
            p, CUEMU_TO_WIDE(T, value), cuemu_wanted);                                             \
        if (cuemu_found != cuemu_wanted)                                                           \
            *cuemu_place = CUEMU_FROM_WIDE(T, cuemu_found);                                        \
        cuemu_found == cuemu_wanted;                                                               \
    })

#define CUEMU_NV_UPDATE(T, atomic, p, value, manner)                                               \
    __extension__({                                                                                \
        static_assert(sizeof(T) == 4 || sizeof(T) == 8, "atomic arithmetic takes 4 or 8 bytes");   \
        static_assert(!CUEMU_IS_REAL(T) || (atomic) == CUEMU_ATOMIC_ADD ||                         \
                          (atomic) == CUEMU_ATOMIC_SUB,                                            \
                      "floating-point atomics only add and subtract");                             \
        CUEMU_FROM_WIDE(T, CUEMU_NV_CALL(atomic, CUEMU_NUMBER_TYPE(T), manner, p,                  \
                                         CUEMU_TO_WIDE(T, value), 0));                             \
    })

CUEMU_INLINE void cuemu_ordered_fence(int order, int scope)
{
    const int limit = order == __NV_ATOMIC_RELEASE   ? CUEMU_FENCE_ONLY_RELEASES
                      : order <= __NV_ATOMIC_ACQUIRE ? CUEMU_FENCE_ONLY_ACQUIRES
                                                     : 0;
    if (order != __NV_ATOMIC_RELAXED)
        cuemu_rt_fence(cuemu_rt_here(), limit | CUEMU_SCOPE_OF(scope));
}

#ifdef __cplusplus

/* Keeps an operand out of the deduction of T, so that it converts. */
template <class T> struct cuemu_operand {
    typedef T type;
};

#define CUEMU_NV_FUNCTION(result, name, body, ...)                                                 \
    template <class T>                                                                             \
    CUEMU_INLINE result name(T *address, __VA_ARGS__, int scope = __NV_THREAD_SCOPE_SYSTEM)        \
    {                                                                                              \
        const unsigned manner = CUEMU_MANNER(order, scope);                                        \
        return (result)(body);                                                                     \
    }
#define CUEMU_NV_VALUE typename cuemu_operand<T>::type value

CUEMU_NV_FUNCTION(T, __nv_atomic_load_n, CUEMU_NV_LOAD(T, address, manner), int order)
CUEMU_NV_FUNCTION(void, __nv_atomic_load, *old = CUEMU_NV_LOAD(T, address, manner), T *old,
                  int order)
CUEMU_NV_FUNCTION(void, __nv_atomic_store_n, CUEMU_NV_STORE(T, address, value, manner),
                  CUEMU_NV_VALUE, int order)
CUEMU_NV_FUNCTION(void, __nv_atomic_store, CUEMU_NV_STORE(T, address, *value, manner),
                  const T *value, int order)
CUEMU_NV_FUNCTION(T, __nv_atomic_exchange_n, CUEMU_NV_EXCHANGE(T, address, value, manner),
                  CUEMU_NV_VALUE, int order)
CUEMU_NV_FUNCTION(void, __nv_atomic_exchange, *old = CUEMU_NV_EXCHANGE(T, address, *value, manner),
                  const T *value, T *old, int order)
CUEMU_NV_FUNCTION(bool, __nv_atomic_compare_exchange_n,
                  CUEMU_NV_COMPARE(T, address, expected, value, success, manner), T *expected,
                  CUEMU_NV_VALUE, bool, int success, int order)
CUEMU_NV_FUNCTION(bool, __nv_atomic_compare_exchange,
                  CUEMU_NV_COMPARE(T, address, expected, *value, success, manner), T *expected,
                  const T *value, bool, int success, int order)

#define CUEMU_NV_UPDATES(fetching, dropping, atomic)                                               \
    CUEMU_NV_FUNCTION(T, fetching, CUEMU_NV_UPDATE(T, atomic, address, value, manner),             \
                      CUEMU_NV_VALUE, int order)                                                   \
    CUEMU_NV_FUNCTION(void, dropping, CUEMU_NV_UPDATE(T, atomic, address, value, manner),          \
                      CUEMU_NV_VALUE, int order)

CUEMU_NV_UPDATES(__nv_atomic_fetch_add, __nv_atomic_add, CUEMU_ATOMIC_ADD)
CUEMU_NV_UPDATES(__nv_atomic_fetch_sub, __nv_atomic_sub, CUEMU_ATOMIC_SUB)
CUEMU_NV_UPDATES(__nv_atomic_fetch_and, __nv_atomic_and, CUEMU_ATOMIC_AND)
CUEMU_NV_UPDATES(__nv_atomic_fetch_or, __nv_atomic_or, CUEMU_ATOMIC_OR)
CUEMU_NV_UPDATES(__nv_atomic_fetch_xor, __nv_atomic_xor, CUEMU_ATOMIC_XOR)
CUEMU_NV_UPDATES(__nv_atomic_fetch_min, __nv_atomic_min, CUEMU_ATOMIC_MIN)
CUEMU_NV_UPDATES(__nv_atomic_fetch_max, __nv_atomic_max, CUEMU_ATOMIC_MAX)

CUEMU_INLINE void __nv_atomic_thread_fence(int order, int scope = __NV_THREAD_SCOPE_SYSTEM)
{
    cuemu_ordered_fence(order, scope);
}

#else

/* The arguments are an order, and perhaps a scope. */
#define CUEMU_NV_TAIL(use, ...) CUEMU_NV_FIRST_TWO(use, __VA_ARGS__, __NV_THREAD_SCOPE_SYSTEM, )
#define CUEMU_NV_FIRST_TWO(use, order, scope, ...) use(order, scope)
#define CUEMU_NV_MANNER(...) CUEMU_NV_TAIL(CUEMU_MANNER, __VA_ARGS__)

#define __nv_atomic_thread_fence(...) CUEMU_NV_TAIL(cuemu_ordered_fence, __VA_ARGS__)
#define __nv_atomic_load_n(p, ...) CUEMU_NV_LOAD(CUEMU_POINTEE(p), p, CUEMU_NV_MANNER(__VA_ARGS__))
#define __nv_atomic_load(p, old, ...) ((void)(*(old) = __nv_atomic_load_n(p, __VA_ARGS__)))
#define __nv_atomic_store_n(p, value, ...)                                                         \
    CUEMU_NV_STORE(CUEMU_POINTEE(p), p, value, CUEMU_NV_MANNER(__VA_ARGS__))
#define __nv_atomic_store(p, value, ...) __nv_atomic_store_n(p, *(value), __VA_ARGS__)
#define __nv_atomic_exchange_n(p, value, ...)                                                      \
    CUEMU_NV_EXCHANGE(CUEMU_POINTEE(p), p, value, CUEMU_NV_MANNER(__VA_ARGS__))
#define __nv_atomic_exchange(p, value, old, ...)                                                   \
    ((void)(*(old) = __nv_atomic_exchange_n(p, *(value), __VA_ARGS__)))
#define __nv_atomic_compare_exchange_n(p, expected, value, weak, success, ...)                     \
    CUEMU_NV_COMPARE(CUEMU_POINTEE(p), p, expected, value, success, CUEMU_NV_MANNER(__VA_ARGS__))
#define __nv_atomic_compare_exchange(p, expected, value, ...)                                      \
    __nv_atomic_compare_exchange_n(p, expected, *(value), __VA_ARGS__)

#define CUEMU_NV_FETCH(atomic, p, value, ...)                                                      \
    CUEMU_NV_UPDATE(CUEMU_POINTEE(p), atomic, p, value, CUEMU_NV_MANNER(__VA_ARGS__))
#define __nv_atomic_fetch_add(...) CUEMU_NV_FETCH(CUEMU_ATOMIC_ADD, __VA_ARGS__)
#define __nv_atomic_fetch_sub(...) CUEMU_NV_FETCH(CUEMU_ATOMIC_SUB, __VA_ARGS__)
#define __nv_atomic_fetch_and(...) CUEMU_NV_FETCH(CUEMU_ATOMIC_AND, __VA_ARGS__)
#define __nv_atomic_fetch_or(...) CUEMU_NV_FETCH(CUEMU_ATOMIC_OR, __VA_ARGS__)
#define __nv_atomic_fetch_xor(...) CUEMU_NV_FETCH(CUEMU_ATOMIC_XOR, __VA_ARGS__)
#define __nv_atomic_fetch_min(...) CUEMU_NV_FETCH(CUEMU_ATOMIC_MIN, __VA_ARGS__)
#define __nv_atomic_fetch_max(...) CUEMU_NV_FETCH(CUEMU_ATOMIC_MAX, __VA_ARGS__)
#define __nv_atomic_add(...) ((void)__nv_atomic_fetch_add(__VA_ARGS__))
#define __nv_atomic_sub(...) ((void)__nv_atomic_fetch_sub(__VA_ARGS__))
#define __nv_atomic_and(...) ((void)__nv_atomic_fetch_and(__VA_ARGS__))
#define __nv_atomic_or(...) ((void)__nv_atomic_fetch_or(__VA_ARGS__))
#define __nv_atomic_xor(...) ((void)__nv_atomic_fetch_xor(__VA_ARGS__))
#define __nv_atomic_min(...) ((void)__nv_atomic_fetch_min(__VA_ARGS__))
#define __nv_atomic_max(...) ((void)__nv_atomic_fetch_max(__VA_ARGS__))

#endif

#endif
