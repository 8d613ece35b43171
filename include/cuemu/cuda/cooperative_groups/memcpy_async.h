/* memcpy_async.h - a copy shared out among a group's threads, and the wait for it.
 *
 * The copy happens at once, and waiting synchronizes the group, so a read that comes before the
 * wait is found as a race.
 */
#ifndef CUEMU_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define CUEMU_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H

#include "../cooperative_groups.h"

namespace cooperative_groups
{

/* Threads take their words in reverse order: an early read is most often of a thread's own
 * element, and would be no race if that thread had copied it. */
template <class Group, class T>
CUEMU_INLINE void memcpy_async(const Group &group, T *to, const T *from, size_t bytes)
{
    const size_t word = 4, threads = group.size();
    for (size_t at = (threads - 1 - group.thread_rank()) * word; at < bytes; at += threads * word)
        cuemu_rt_memmove(cuemu_rt_here(), (char *)to + at, (const char *)from + at,
                         bytes - at < word ? bytes - at : word);
}

template <class Group, class T>
CUEMU_INLINE void memcpy_async(const Group &group, T *to, size_t to_count, const T *from,
                               size_t from_count)
{
    memcpy_async(group, to, from, (to_count < from_count ? to_count : from_count) * sizeof(T));
}

template <class Group> CUEMU_INLINE void wait(const Group &group)
{
    group.sync();
}

template <unsigned Pending, class Group> CUEMU_INLINE void wait_prior(const Group &group)
{
    group.sync();
}

} // namespace cooperative_groups

#endif
