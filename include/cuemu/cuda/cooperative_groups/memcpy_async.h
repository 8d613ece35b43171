/* memcpy_async.h - a copy shared out among a group's threads, and the wait for it.
 *
 * Each copy is one batch of every member's pipeline, and waiting also synchronizes the group.
 */
#ifndef CUEMU_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define CUEMU_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H

#include "../../device/async_calls.h"
#include "../cooperative_groups.h"

namespace cooperative_groups
{

/* Which thread copies what is unspecified. Taking the words in reverse order exposes a program that
 * counts on each thread copying its own element. */
template <class Group, class T>
CUEMU_INLINE void memcpy_async(const Group &group, T *to, const T *from, size_t bytes)
{
    const size_t word = 4, threads = group.size();
    const bool is_async = __isShared(to) && __isGlobal(from);
    for (size_t at = (threads - 1 - group.thread_rank()) * word; at < bytes; at += threads * word) {
        const size_t size = bytes - at < word ? bytes - at : word;
        if (is_async)
            cuemu_rt_copy_async(cuemu_rt_here(), CUEMU_GROUP_PIPELINE, (char *)to + at,
                                (const char *)from + at, size, size, 1);
        else
            cuemu_rt_memmove(cuemu_rt_here(), (char *)to + at, (const char *)from + at, size);
    }
    cuemu_rt_commit_copies(cuemu_rt_here(), CUEMU_GROUP_PIPELINE);
}

template <class Group, class T>
CUEMU_INLINE void memcpy_async(const Group &group, T *to, size_t to_count, const T *from,
                               size_t from_count)
{
    memcpy_async(group, to, from, (to_count < from_count ? to_count : from_count) * sizeof(T));
}

template <unsigned Pending, class Group> CUEMU_INLINE void wait_prior(const Group &group)
{
    cuemu_rt_wait_for_copies(cuemu_rt_here(), CUEMU_GROUP_PIPELINE, Pending);
    group.sync();
}

template <class Group> CUEMU_INLINE void wait(const Group &group)
{
    wait_prior<0>(group);
}

} // namespace cooperative_groups

#endif
