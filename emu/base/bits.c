#include "base/bits.h"

#include <string.h>

/* The mask of the range's bits in its first byte, and how many they are. */
static unsigned head_mask(uint64_t first, uint64_t count, unsigned *taken)
{
    const unsigned room = 8 - first % 8;
    *taken = count < room ? (unsigned)count : room;
    return (0xffU >> (8 - *taken) % 8) << first % 8;
}

void bits_set(unsigned char *bits, uint64_t first, uint64_t count, bool value)
{
    while (count) {
        unsigned char *const byte = &bits[first / 8];
        if (first % 8 == 0 && count >= 8) {
            memset(byte, value ? 0xff : 0, count / 8);
            first += count / 8 * 8;
            count %= 8;
            continue;
        }
        unsigned taken = 0;
        const unsigned mask = head_mask(first, count, &taken);
        if (!value)
            __atomic_fetch_and(byte, ~mask, __ATOMIC_RELAXED);
        else if ((*byte & mask) != mask)
            __atomic_fetch_or(byte, mask, __ATOMIC_RELAXED);
        first += taken;
        count -= taken;
    }
}

uint64_t bits_count(const unsigned char *bits, uint64_t first, uint64_t count)
{
    uint64_t total = 0;
    while (count) {
        unsigned taken = 64;
        uint64_t word = 0;
        uint64_t all = UINT64_MAX;
        if (first % 8 == 0 && count >= 64) {
            memcpy(&word, &bits[first / 8], sizeof word);
        } else {
            all = head_mask(first, count, &taken);
            word = bits[first / 8] & all;
        }
        total += word == all ? taken : (unsigned)__builtin_popcountll(word);
        first += taken;
        count -= taken;
    }
    return total;
}

void bits_copy(unsigned char *to, uint64_t to_first, const unsigned char *from, uint64_t from_first,
               uint64_t count)
{
    const uint64_t set = bits_count(from, from_first, count);
    if (set == 0 || set == count) {
        bits_set(to, to_first, count, set != 0);
        return;
    }
    const bool backwards = to == from && to_first > from_first;
    for (uint64_t step = 0; step < count; step++) {
        const uint64_t i = backwards ? count - 1 - step : step;
        bits_set(to, to_first + i, 1, bits_get(from, from_first + i));
    }
}

uint64_t bits_run(const unsigned char *bits, uint64_t first, uint64_t count)
{
    const uint64_t end = first + count;
    const uint64_t ones = UINT64_MAX;
    uint64_t at = first;
    while (at < end && bits_get(bits, at))
        at += at % 8 == 0 && end - at >= 64 && !memcmp(&bits[at / 8], &ones, sizeof ones) ? 64 : 1;
    return at - first;
}

uint64_t bits_load(const unsigned char *bits, uint64_t first, unsigned count)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < count; i++)
        number |= (uint64_t)bits_get(bits, first + i) << i;
    return number;
}

void bits_store(unsigned char *bits, uint64_t first, unsigned count, uint64_t number)
{
    for (uint64_t at = first; at < first + count; at++, number >>= 1)
        bits[at / 8] = (bits[at / 8] & ~(1U << at % 8)) | (number & 1) << at % 8;
}

uint64_t bits_extend(uint64_t number, unsigned width, bool is_signed)
{
    if (width == 0 || width >= 64)
        return number;
    const uint64_t sign = (uint64_t)1 << (width - 1);
    number &= 2 * sign - 1;
    return is_signed ? (number ^ sign) - sign : number;
}
