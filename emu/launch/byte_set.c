#include "launch/byte_set.h"

#include "base/alloc.h"
#include "shadow/use.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 64, WORD_COUNT = PAGE_BYTES / WORD_BITS };

/* The part of first..end-1 that lies in one word of a bitmap. */
static uint64_t range_in_word(size_t first, size_t end, size_t word)
{
    const size_t low = word * WORD_BITS;
    if (end <= low || first >= low + WORD_BITS)
        return 0;
    return (first > low ? UINT64_MAX << (first - low) : UINT64_MAX) &
           (end < low + WORD_BITS ? ~(UINT64_MAX << (end - low)) : UINT64_MAX);
}

static uint64_t word_of(const struct byte_set *set, size_t word)
{
    return set->bits ? set->bits[word] : range_in_word(set->first, set->end, word);
}

static void set_bits(uint64_t *bits, size_t first, size_t end)
{
    for (size_t word = first / WORD_BITS; word * WORD_BITS < end; word++)
        bits[word] |= range_in_word(first, end, word);
}

static void make_bitmap(struct byte_set *set)
{
    if (set->bits)
        return;
    set->bits = alloc_zeroed(WORD_COUNT, sizeof *set->bits);
    set_bits(set->bits, set->first, set->end);
}

void byte_set_add(struct byte_set *set, size_t first, size_t end)
{
    if (byte_set_is_empty(set))
        set->first = set->end = first;
    if (first > set->end || end < set->first)
        make_bitmap(set);
    if (set->bits)
        set_bits(set->bits, first, end);
    if (first < set->first)
        set->first = first;
    if (end > set->end)
        set->end = end;
}

void byte_set_free(struct byte_set *set)
{
    free(set->bits);
    *set = (struct byte_set){0};
}

static void fit_ends_to_bitmap(struct byte_set *set)
{
    size_t low = 0, high = WORD_COUNT;
    while (low < high && !set->bits[low])
        low++;
    while (low < high && !set->bits[high - 1])
        high--;
    if (low == high) {
        byte_set_free(set);
        return;
    }
    set->first = low * WORD_BITS + (size_t)__builtin_ctzll(set->bits[low]);
    set->end = high * WORD_BITS - (size_t)__builtin_clzll(set->bits[high - 1]);
}

void byte_set_subtract(struct byte_set *set, const struct byte_set *other)
{
    if (!byte_set_may_meet(set, other))
        return;
    const bool are_ranges = !set->bits && !other->bits;
    if (are_ranges && other->first <= set->first) {
        set->first = other->end < set->end ? other->end : set->end;
    } else if (are_ranges && other->end >= set->end) {
        set->end = other->first;
    } else {
        make_bitmap(set);
        for (size_t word = other->first / WORD_BITS; word * WORD_BITS < other->end; word++)
            set->bits[word] &= ~word_of(other, word);
        fit_ends_to_bitmap(set);
    }
}

bool byte_set_meet(const struct byte_set *a, const struct byte_set *b, size_t *offset)
{
    const size_t first = a->first > b->first ? a->first : b->first;
    const size_t end = a->end < b->end ? a->end : b->end;
    for (size_t word = first / WORD_BITS; word * WORD_BITS < end; word++) {
        const uint64_t common = word_of(a, word) & word_of(b, word);
        if (common) {
            *offset = word * WORD_BITS + (size_t)__builtin_ctzll(common);
            return true;
        }
    }
    return false;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    const uint64_t product = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return product ^ product >> 29;
}

uint64_t byte_set_digest(const struct byte_set *set, const unsigned char *page)
{
    uint64_t hash = 0;
    for (size_t word = set->first / WORD_BITS; word * WORD_BITS < set->end; word++) {
        const unsigned char *const bytes = page + word * WORD_BITS;
        const uint64_t members = word_of(set, word);
        uint64_t values[WORD_BITS / sizeof(uint64_t)] = {0};
        if (members == UINT64_MAX)
            memcpy(values, bytes, sizeof values);
        else
            for (uint64_t rest = members; rest; rest &= rest - 1)
                ((unsigned char *)values)[__builtin_ctzll(rest)] = bytes[__builtin_ctzll(rest)];
        /* Each word starts a chain of its own, so that the processor can overlap them. */
        uint64_t part = 1;
        for (size_t i = 0; i < COUNT_OF(values); i++)
            part = mix(part, values[i]);
        hash = mix(hash, part);
    }
    return hash;
}
