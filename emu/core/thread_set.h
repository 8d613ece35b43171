/* thread_set.h - some of the threads of one block, by position or by number. Start from {0}. */
#ifndef CUEMU_CORE_THREAD_SET_H
#define CUEMU_CORE_THREAD_SET_H

#include "module/capability.h"

enum { THREAD_SET_WORDS = MAX_BLOCK_THREADS / 64 };

struct thread_set {
    uint64_t words[THREAD_SET_WORDS];
};

static inline bool thread_set_has(const struct thread_set *set, unsigned member)
{
    return set->words[member / 64] >> member % 64 & 1;
}

static inline void thread_set_add(struct thread_set *set, unsigned member)
{
    set->words[member / 64] |= (uint64_t)1 << member % 64;
}

static inline void thread_set_add_lanes(struct thread_set *set, unsigned warp, uint32_t lanes)
{
    set->words[warp / 2] |= (uint64_t)lanes << warp % 2 * WARP_SIZE;
}

static inline void thread_set_remove(struct thread_set *set, unsigned member)
{
    set->words[member / 64] &= ~((uint64_t)1 << member % 64);
}

/* All members must be below the limit. */
static inline unsigned thread_set_count(const struct thread_set *set, unsigned limit)
{
    unsigned count = 0;
    for (unsigned i = 0; 64 * i < limit; i++)
        count += (unsigned)__builtin_popcountll(set->words[i]);
    return count;
}

/* Gives the first member from `start` on, going round at the end. False if the set is empty. */
static inline bool thread_set_next(const struct thread_set *set, unsigned start, unsigned *member)
{
    unsigned word = start / 64 % THREAD_SET_WORDS;
    uint64_t bits = set->words[word] & UINT64_MAX << start % 64;
    for (unsigned tried = 0; !bits; tried++) {
        if (tried == THREAD_SET_WORDS)
            return false;
        word = (word + 1) % THREAD_SET_WORDS;
        bits = set->words[word];
    }
    *member = word * 64 + (unsigned)__builtin_ctzll(bits);
    return true;
}

#endif
