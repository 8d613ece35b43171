/* bits.h - what translated PTX calls for logic, shifts and bit fields. */
#ifndef CUEMU_PTX_BITS_H
#define CUEMU_PTX_BITS_H

#include "base.h"

/* Bit 4a + 2b + c of the table is the result for those three input bits. */
#define CUEMU_PTX_PICK(chooser, ones, zeros) (((chooser) & (ones)) | (~(chooser) & (zeros)))
#define CUEMU_PTX_ENTRIES(first)                                                                   \
    CUEMU_PTX_PICK(c, -(table >> ((first) + 1) & 1), -(table >> (first)&1))
CUEMU_FORMULA(uint32_t, cuemu_ptx_lop3, (uint32_t a, uint32_t b, uint32_t c, uint32_t table),
              CUEMU_PTX_PICK(a, CUEMU_PTX_PICK(b, CUEMU_PTX_ENTRIES(6), CUEMU_PTX_ENTRIES(4)),
                             CUEMU_PTX_PICK(b, CUEMU_PTX_ENTRIES(2), CUEMU_PTX_ENTRIES(0))))

CUEMU_FORMULA(unsigned, cuemu_ptx_shift_to_top, (uint64_t a, unsigned bits),
              a ? __builtin_clzll(a) - (64 - bits) : UINT32_MAX)

#define CUEMU_PTX_ONES(count) ((count) < 64 ? (UINT64_C(1) << (count)) - 1 : UINT64_MAX)

CUEMU_FORMULA(uint64_t, cuemu_ptx_extract_u64, (uint64_t a, uint32_t start, uint32_t length),
              start < 64 ? a >> start &CUEMU_PTX_ONES(length) : 0)

CUEMU_INLINE int64_t cuemu_ptx_extract_s64(int64_t a, uint32_t start, uint32_t length)
{
    if (length == 0)
        return 0;
    const unsigned unused = length < 64 ? 64 - length : 0;
    return (int64_t)((uint64_t)(a >> (start < 64 ? start : 63)) << unused) >> unused;
}

CUEMU_INLINE uint64_t cuemu_ptx_insert_b64(uint64_t field, uint64_t into, uint32_t start,
                                           uint32_t length)
{
    if (start >= 64)
        return into;
    const uint64_t mask = CUEMU_PTX_ONES(length) << start;
    return CUEMU_PTX_PICK(mask, field << start, into);
}

/* In 32 bits, a field's start and length count only in their low bytes. */
CUEMU_FORMULA(uint32_t, cuemu_ptx_extract_u32, (uint32_t a, uint32_t start, uint32_t length),
              (uint32_t)cuemu_ptx_extract_u64(a, start & 0xff, length & 0xff))
CUEMU_FORMULA(int32_t, cuemu_ptx_extract_s32, (int32_t a, uint32_t start, uint32_t length),
              (int32_t)cuemu_ptx_extract_s64(a, start & 0xff, length & 0xff))
CUEMU_FORMULA(uint32_t, cuemu_ptx_insert_b32,
              (uint32_t field, uint32_t into, uint32_t start, uint32_t length),
              (uint32_t)cuemu_ptx_insert_b64(field, into, start & 0xff, length & 0xff))

/* A selector's top bit asks for the chosen byte's sign in place of the byte. */
CUEMU_INLINE uint32_t cuemu_ptx_permute(uint32_t low, uint32_t high, uint32_t selectors)
{
    const uint32_t bytes = __byte_perm(low, high, selectors);
    if (!(selectors & 0x8888))
        return bytes;
    const uint32_t wanted = (selectors >> 3 & 1) | (selectors & 0x80) << 1 |
                            (selectors & 0x800) << 5 | (selectors & 0x8000) << 9;
    return CUEMU_PTX_PICK(wanted * 0xff, (bytes >> 7 & 0x01010101) * 0xff, bytes);
}

/* Each mode of prmt stands for four sets of selectors, of which two bits choose one. */
#define CUEMU_PTX_MODE(mode, sets)                                                                 \
    CUEMU_FORMULA(uint32_t, cuemu_ptx_selectors_##mode, (uint32_t choice),                         \
                  (uint16_t)(UINT64_C(sets) >> choice % 4 * 16))

CUEMU_PTX_MODE(f4e, 0x6543543243213210)
CUEMU_PTX_MODE(b4e, 0x0123701267015670)
CUEMU_PTX_MODE(rc8, 0x3333222211110000)
CUEMU_PTX_MODE(ecl, 0x3333322232113210)
CUEMU_PTX_MODE(ecr, 0x3210221011100000)
CUEMU_PTX_MODE(rc16, 0x3232101032321010)

#endif
