/* warp.h - shuffles, votes, matches and reductions among the lanes of a warp.
 *
 * The runtime checks the masks, and that the capability has the function: those without _sync
 * are gone from 7.0.
 */
#ifndef CUEMU_DEVICE_WARP_H
#define CUEMU_DEVICE_WARP_H

#include "common.h"

#define CUEMU_REDUCE_TYPES(X, ...) X(int, i32, __VA_ARGS__) X(unsigned, u32, __VA_ARGS__)
#define CUEMU_LANE_TYPES(X, ...)                                                                   \
    CUEMU_REDUCE_TYPES(X, __VA_ARGS__)                                                             \
    X(long, ilong, __VA_ARGS__)                                                                    \
    X(unsigned long, ulong, __VA_ARGS__)                                                           \
    X(long long, i64, __VA_ARGS__)                                                                 \
    X(unsigned long long, u64, __VA_ARGS__)                                                        \
    X(float, f32, __VA_ARGS__)                                                                     \
    X(double, f64, __VA_ARGS__)

CUEMU_REPLACEABLE unsigned __activemask(void)
{
    return cuemu_rt_active_mask(cuemu_rt_here());
}

CUEMU_REPLACEABLE void __syncwarp(unsigned mask CUEMU_DEFAULT(0xffffffffu))
{
    cuemu_rt_warp(cuemu_rt_here(), CUEMU_WARP_SYNC, mask, 0, 0, 32);
}

#define CUEMU_SHUFFLE(type, tag, name, op, operand_type)                                           \
    CUEMU_REPLACEABLE type CUEMU_VARIANT(name##_sync, tag)(                                        \
        unsigned mask, type value, operand_type operand, int width CUEMU_DEFAULT(32))              \
    {                                                                                              \
        union cuemu_bits in = {0}, out;                                                            \
        in.tag = value;                                                                            \
        out.all = cuemu_rt_warp(cuemu_rt_here(), op, mask, in.all, (int)operand, width);           \
        return out.tag;                                                                            \
    }                                                                                              \
    CUEMU_REPLACEABLE type CUEMU_VARIANT(name, tag)(type value, operand_type operand,              \
                                                    int width CUEMU_DEFAULT(32))                   \
    {                                                                                              \
        unsigned mask = cuemu_rt_active_mask(cuemu_rt_here());                                     \
        union cuemu_bits in = {0}, out;                                                            \
        in.tag = value;                                                                            \
        out.all = cuemu_rt_warp(cuemu_rt_here(), op | CUEMU_WARP_MASKLESS, mask, in.all,           \
                                (int)operand, width);                                              \
        return out.tag;                                                                            \
    }

CUEMU_LANE_TYPES(CUEMU_SHUFFLE, __shfl, CUEMU_WARP_SHFL_IDX, int)
CUEMU_LANE_TYPES(CUEMU_SHUFFLE, __shfl_up, CUEMU_WARP_SHFL_UP, unsigned)
CUEMU_LANE_TYPES(CUEMU_SHUFFLE, __shfl_down, CUEMU_WARP_SHFL_DOWN, unsigned)
CUEMU_LANE_TYPES(CUEMU_SHUFFLE, __shfl_xor, CUEMU_WARP_SHFL_XOR, int)

#define CUEMU_VOTE(type, name, op)                                                                 \
    CUEMU_REPLACEABLE type name##_sync(unsigned mask, int predicate)                               \
    {                                                                                              \
        return (type)cuemu_rt_warp(cuemu_rt_here(), op, mask, predicate != 0, 0, 32);              \
    }

#define CUEMU_MASKLESS_VOTE(type, name, op)                                                        \
    CUEMU_VOTE(type, name, op)                                                                     \
    CUEMU_REPLACEABLE type name(int predicate)                                                     \
    {                                                                                              \
        unsigned mask = cuemu_rt_active_mask(cuemu_rt_here());                                     \
        return (type)cuemu_rt_warp(cuemu_rt_here(), op | CUEMU_WARP_MASKLESS, mask,                \
                                   predicate != 0, 0, 32);                                         \
    }

CUEMU_MASKLESS_VOTE(unsigned, __ballot, CUEMU_WARP_BALLOT)
CUEMU_MASKLESS_VOTE(int, __all, CUEMU_WARP_ALL)
CUEMU_MASKLESS_VOTE(int, __any, CUEMU_WARP_ANY)
CUEMU_VOTE(int, __uni, CUEMU_WARP_UNI)

#define CUEMU_MATCH(type, tag, any, all_of)                                                        \
    CUEMU_REPLACEABLE unsigned CUEMU_VARIANT(any, tag)(unsigned mask, type value)                  \
    {                                                                                              \
        union cuemu_bits in = {0};                                                                 \
        in.tag = value;                                                                            \
        return (unsigned)cuemu_rt_warp(cuemu_rt_here(), CUEMU_WARP_MATCH_ANY, mask, in.all, 0,     \
                                       32);                                                        \
    }                                                                                              \
    CUEMU_REPLACEABLE unsigned CUEMU_VARIANT(all_of, tag)(unsigned mask, type value, int *equal)   \
    {                                                                                              \
        union cuemu_bits in = {0}, out;                                                            \
        in.tag = value;                                                                            \
        out.all = cuemu_rt_warp(cuemu_rt_here(), CUEMU_WARP_MATCH_ALL, mask, in.all, 0, 32);       \
        *equal = out.u32 != 0;                                                                     \
        return out.u32;                                                                            \
    }

CUEMU_LANE_TYPES(CUEMU_MATCH, __match_any_sync, __match_all_sync)

#define CUEMU_REDUCE(type, tag, name, op)                                                          \
    CUEMU_REPLACEABLE type CUEMU_VARIANT(name, tag)(unsigned mask, type value)                     \
    {                                                                                              \
        return (type)cuemu_rt_warp(cuemu_rt_here(), op, mask, (unsigned)value, (type)-1 < 1, 32);  \
    }

CUEMU_REDUCE_TYPES(CUEMU_REDUCE, __reduce_add_sync, CUEMU_WARP_REDUCE_ADD)
CUEMU_REDUCE_TYPES(CUEMU_REDUCE, __reduce_min_sync, CUEMU_WARP_REDUCE_MIN)
CUEMU_REDUCE_TYPES(CUEMU_REDUCE, __reduce_max_sync, CUEMU_WARP_REDUCE_MAX)

#define CUEMU_REDUCE_BITS(name, op)                                                                \
    CUEMU_REPLACEABLE unsigned name(unsigned mask, unsigned value)                                 \
    {                                                                                              \
        return (unsigned)cuemu_rt_warp(cuemu_rt_here(), op, mask, value, 0, 32);                   \
    }

CUEMU_REDUCE_BITS(__reduce_and_sync, CUEMU_WARP_REDUCE_AND)
CUEMU_REDUCE_BITS(__reduce_or_sync, CUEMU_WARP_REDUCE_OR)
CUEMU_REDUCE_BITS(__reduce_xor_sync, CUEMU_WARP_REDUCE_XOR)

#ifndef __cplusplus
/* C has no default arguments: each macro appends the default, and a spare one is dropped here. */
#define CUEMU_SYNCWARP(unused, mask, ...) (__syncwarp)(mask)
#define __syncwarp(...) CUEMU_SYNCWARP(0, ##__VA_ARGS__, 0xffffffffu, 0)

#define CUEMU_SHFL_SYNC(name, mask, value, operand, width, ...)                                    \
    CUEMU_BY_VALUE(CUEMU_LANE_TYPES, name, value)(mask, value, operand, width)
#define __shfl_sync(...) CUEMU_SHFL_SYNC(__shfl_sync, __VA_ARGS__, 32, 0)
#define __shfl_up_sync(...) CUEMU_SHFL_SYNC(__shfl_up_sync, __VA_ARGS__, 32, 0)
#define __shfl_down_sync(...) CUEMU_SHFL_SYNC(__shfl_down_sync, __VA_ARGS__, 32, 0)
#define __shfl_xor_sync(...) CUEMU_SHFL_SYNC(__shfl_xor_sync, __VA_ARGS__, 32, 0)

#define CUEMU_SHFL(name, value, operand, width, ...)                                               \
    CUEMU_BY_VALUE(CUEMU_LANE_TYPES, name, value)(value, operand, width)
#define __shfl(...) CUEMU_SHFL(__shfl, __VA_ARGS__, 32, 0)
#define __shfl_up(...) CUEMU_SHFL(__shfl_up, __VA_ARGS__, 32, 0)
#define __shfl_down(...) CUEMU_SHFL(__shfl_down, __VA_ARGS__, 32, 0)
#define __shfl_xor(...) CUEMU_SHFL(__shfl_xor, __VA_ARGS__, 32, 0)

#define __match_any_sync(mask, value)                                                              \
    CUEMU_BY_VALUE(CUEMU_LANE_TYPES, __match_any_sync, value)(mask, value)
#define __match_all_sync(mask, value, equal)                                                       \
    CUEMU_BY_VALUE(CUEMU_LANE_TYPES, __match_all_sync, value)(mask, value, equal)
#define __reduce_add_sync(mask, value)                                                             \
    CUEMU_BY_VALUE(CUEMU_REDUCE_TYPES, __reduce_add_sync, value)(mask, value)
#define __reduce_min_sync(mask, value)                                                             \
    CUEMU_BY_VALUE(CUEMU_REDUCE_TYPES, __reduce_min_sync, value)(mask, value)
#define __reduce_max_sync(mask, value)                                                             \
    CUEMU_BY_VALUE(CUEMU_REDUCE_TYPES, __reduce_max_sync, value)(mask, value)
#endif

#endif
