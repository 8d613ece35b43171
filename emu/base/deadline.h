/* deadline.h - the absolute time that a timed wait takes. */
#ifndef CUEMU_BASE_DEADLINE_H
#define CUEMU_BASE_DEADLINE_H

#include <stdint.h>
#include <time.h>

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

static inline struct timespec deadline_after(clockid_t clock, uint64_t nanoseconds)
{
    struct timespec time;
    clock_gettime(clock, &time);
    nanoseconds += (uint64_t)time.tv_nsec;
    time.tv_sec += (time_t)(nanoseconds / NANOSECONDS_PER_SECOND);
    time.tv_nsec = (long)(nanoseconds % NANOSECONDS_PER_SECOND);
    return time;
}

#endif
