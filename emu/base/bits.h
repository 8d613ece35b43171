/* bits.h - ranges of a bitmap, and bit fields. Bit i is bit i % 8 of byte i / 8. */
#ifndef CUEMU_BASE_BITS_H
#define CUEMU_BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t bits_bytes(uint64_t count)
{
    return count / 8 + 1;
}

static inline bool bits_get(const unsigned char *bits, uint64_t at)
{
    return bits[at / 8] >> at % 8 & 1;
}

/* Other host threads may set other ranges of the same bitmap meanwhile. */
void bits_set(unsigned char *bits, uint64_t first, uint64_t count, bool value);
uint64_t bits_count(const unsigned char *bits, uint64_t first, uint64_t count);

/* How many bits in a row are set from the first on, up to `count`. */
uint64_t bits_run(const unsigned char *bits, uint64_t first, uint64_t count);

/* The ranges may overlap. */
void bits_copy(unsigned char *to, uint64_t to_first, const unsigned char *from, uint64_t from_first,
               uint64_t count);

/* A bit field of up to 64 bits, as a number. Storing one is not safe between host threads. */
uint64_t bits_load(const unsigned char *bits, uint64_t first, unsigned count);
void bits_store(unsigned char *bits, uint64_t first, unsigned count, uint64_t number);

/* The number's lowest `width` bits, extended with zeros or their sign. A width of 0 keeps all. */
uint64_t bits_extend(uint64_t number, unsigned width, bool is_signed);

#endif
