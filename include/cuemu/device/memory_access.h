/* memory_access.h - loads and stores with cache hints, and which space an address is in.
 *
 * There is no cache, so these are ordinary checked accesses that must be in global memory. __ldcv
 * goes to memory every time, so it counts as volatile, as __stwt does when it moves a scalar.
 */
#ifndef CUEMU_DEVICE_MEMORY_ACCESS_H
#define CUEMU_DEVICE_MEMORY_ACCESS_H

#include "cluster_calls.h"
#include "common.h"

/* Returns the address, so that a macro evaluates it once. */
CUEMU_INLINE void *cuemu_hinted(const volatile void *address, size_t size, int use,
                                const char *name)
{
    CUEMU_REQUIRE(32, name);
    cuemu_rt_global_access(cuemu_rt_here(), (uintptr_t)address, size, use, name);
    return (void *)address;
}

#ifdef __cplusplus
/* The functions below take any pointer through this, so a program's own __ldg(const T *) is more
 * specialised, and never ambiguous. */
template <class Pointer> struct cuemu_pointee {
};
template <class T> struct cuemu_pointee<T *> {
    typedef T type;
};
template <class T> struct cuemu_pointee<const T *> {
    typedef T type;
};

/* C++ cannot assign to a volatile struct. */
template <class T, bool is_class = __is_class(T)> struct cuemu_uncached {
    typedef volatile T type;
};
template <class T> struct cuemu_uncached<T, true> {
    typedef T type;
};

#define CUEMU_HINTED_LOAD(name, use, value)                                                        \
    template <class Pointer, class T = typename cuemu_pointee<Pointer>::type>                      \
    CUEMU_INLINE T name(Pointer address)                                                           \
    {                                                                                              \
        cuemu_hinted(address, sizeof(T), CUEMU_GLOBAL_##use, #name);                               \
        return value;                                                                              \
    }

#define CUEMU_HINTED_STORE(name, accessed)                                                         \
    template <class T> CUEMU_INLINE void name(T *address, typename cuemu_pointee<T *>::type value) \
    {                                                                                              \
        cuemu_hinted(address, sizeof(T), CUEMU_GLOBAL_STORE, #name);                               \
        *(accessed *)address = value;                                                              \
    }

CUEMU_HINTED_LOAD(__ldg, READ_ONLY, *address)
CUEMU_HINTED_LOAD(__ldca, LOAD, *address)
CUEMU_HINTED_LOAD(__ldcg, LOAD, *address)
CUEMU_HINTED_LOAD(__ldcs, LOAD, *address)
CUEMU_HINTED_LOAD(__ldlu, LOAD, *address)
CUEMU_HINTED_LOAD(__ldcv, LOAD, __builtin_bit_cast(T, *(const volatile T *)address))
CUEMU_HINTED_STORE(__stwb, T)
CUEMU_HINTED_STORE(__stcg, T)
CUEMU_HINTED_STORE(__stcs, T)
CUEMU_HINTED_STORE(__stwt, typename cuemu_uncached<T>::type)
#else
#define CUEMU_HINTED(name, use, qualifier, address)                                                \
    (*(qualifier __typeof__(*(address)) *)cuemu_hinted(address, sizeof *(address),                 \
                                                       CUEMU_GLOBAL_##use, #name))
#define CUEMU_LOADED(...) ((void)0, CUEMU_HINTED(__VA_ARGS__)) /* a value, not an lvalue */

#define __ldg(address) CUEMU_LOADED(__ldg, READ_ONLY, , address)
#define __ldca(address) CUEMU_LOADED(__ldca, LOAD, , address)
#define __ldcg(address) CUEMU_LOADED(__ldcg, LOAD, , address)
#define __ldcs(address) CUEMU_LOADED(__ldcs, LOAD, , address)
#define __ldlu(address) CUEMU_LOADED(__ldlu, LOAD, , address)
#define __ldcv(address) CUEMU_LOADED(__ldcv, LOAD, volatile, address)
#define __stwb(address, ...) ((void)(CUEMU_HINTED(__stwb, STORE, , address) = (__VA_ARGS__)))
#define __stcg(address, ...) ((void)(CUEMU_HINTED(__stcg, STORE, , address) = (__VA_ARGS__)))
#define __stcs(address, ...) ((void)(CUEMU_HINTED(__stcs, STORE, , address) = (__VA_ARGS__)))
#define __stwt(address, ...)                                                                       \
    ((void)(CUEMU_HINTED(__stwt, STORE, volatile, address) = (__VA_ARGS__)))
#endif

/* Another block's shared memory does not count. */
CUEMU_FORMULA(unsigned, __isShared, (const void *p),
              cuemu_rt_space_of(p) == CUEMU_SPACE_SHARED &&
                  cuemu_rt_shared_rank((uintptr_t)p) ==
                      cuemu_rt_cluster_value(CUEMU_CLUSTER_BLOCK_RANK, 0))
CUEMU_FORMULA(unsigned, __isConstant, (const void *p), cuemu_rt_space_of(p) == CUEMU_SPACE_CONSTANT)
CUEMU_FORMULA(unsigned, __isGridConstant, (const void *p), cuemu_rt_is_grid_constant(p))
CUEMU_FORMULA(unsigned, __isLocal, (const void *p),
              cuemu_rt_space_of(p) == CUEMU_SPACE_LOCAL && !__isGridConstant(p))

/* On a GPU, global memory is whatever lies outside the windows of the other spaces. */
CUEMU_FORMULA(unsigned, __isGlobal, (const void *p),
              cuemu_rt_space_of(p) != CUEMU_SPACE_SHARED && !__isConstant(p) && !__isLocal(p))

/* A promise to the optimiser, whose argument is not evaluated. */
#ifndef __clang__
#define __builtin_assume(condition) ((void)sizeof(!(condition)))
#endif

#endif
