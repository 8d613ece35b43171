#include "device/fragment.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { WORD = sizeof(uint32_t) };

struct fragment_layout fragment_layout_of(const struct matrix_form *form,
                                          enum cuemu_matrix_role role, enum cuemu_matrix_type type)
{
    const unsigned bits = matrix_bits(type);
    const unsigned m = form->is_warpgroup ? form->m / 4 : form->m;
    const bool is_turned = m == MATRIX_SIDE && form->n > m;
    if (role == CUEMU_MATRIX_ACCUMULATOR)
        return (struct fragment_layout){.role = role,
                                        .height = (is_turned ? form->n : m) / MATRIX_SIDE,
                                        .width = (is_turned ? m : form->n) / MATRIX_SIDE,
                                        .run_bytes = 2 * bits / 8,
                                        .is_turned = is_turned};
    const bool is_a = role == CUEMU_MATRIX_A;
    const unsigned run_bits = bits > 32 ? bits : 32;
    return (struct fragment_layout){.role = is_a != is_turned ? CUEMU_MATRIX_A : CUEMU_MATRIX_B,
                                    .height = (is_a ? m : form->n) / MATRIX_SIDE,
                                    .width = form->k * bits / (LANES_PER_LINE * run_bits),
                                    .run_bytes = run_bits / 8,
                                    .is_turned = is_turned};
}

/* The pieces of the sums go down and then across, those of B across and then down, and those of A
 * like the sums' within each 16 rows. */
size_t fragment_offset(const struct fragment_layout *layout, unsigned down, unsigned across)
{
    const size_t run = layout->run_bytes;
    if (layout->role == CUEMU_MATRIX_ACCUMULATOR)
        return (across * layout->height + down) * run;
    if (layout->role == CUEMU_MATRIX_B || layout->height == 1)
        return (down * layout->width + across) * run;
    return ((down / 2 * layout->width + across) * 2 + down % 2) * run;
}

void fragment_read_strip(const struct fragment_layout *layout, void *const lanes[WARP_SIZE],
                         unsigned down, struct matrix_strip *strip)
{
    const size_t words = layout->run_bytes / WORD;
    for (size_t across = 0; across < layout->width; across++)
        for (size_t word = 0; word < words; word++) {
            const size_t offset = fragment_offset(layout, down, across) + word * WORD;
            for (size_t part = 0; part < LANES_PER_LINE; part++) {
                uint32_t *const to = strip->words[(across * LANES_PER_LINE + part) * words + word];
                for (size_t line = 0; line < MATRIX_SIDE; line++)
                    memcpy(&to[line], (char *)lanes[line * LANES_PER_LINE + part] + offset, WORD);
            }
        }
}

INLINE void move(void *lane, void *memory, size_t size, bool to_lanes)
{
    memcpy(to_lanes ? lane : memory, to_lanes ? memory : lane, size);
}

INLINE void move_runs(const struct fragment_piece *piece, void *const lanes[WARP_SIZE],
                      size_t offset, bool to_lanes, size_t size)
{
    const struct fragment_piece at = *piece;
    for (size_t line = 0; line < MATRIX_SIDE; line++)
#pragma GCC unroll 4
        for (size_t part = 0; part < LANES_PER_LINE; part++)
            move((char *)lanes[line * LANES_PER_LINE + part] + offset,
                 at.bytes + line * at.pitch + part * size, size, to_lanes);
}

INLINE void move_elements(const struct fragment_piece *piece, void *const lanes[WARP_SIZE],
                          size_t offset, bool to_lanes, size_t size)
{
    const struct fragment_piece at = *piece;
    const size_t run = at.run_bytes / size;
    for (size_t part = 0; part < LANES_PER_LINE; part++)
        for (size_t i = 0; i < run; i++)
#pragma GCC unroll 8
            for (size_t line = 0; line < MATRIX_SIDE; line++)
                move((char *)lanes[line * LANES_PER_LINE + part] + offset + i * size,
                     at.bytes + (part * run + i) * at.pitch + line * size, size, to_lanes);
}

/* With its size a constant, each copy is one instruction. */
INLINE void move_piece(const struct fragment_piece *piece, void *const lanes[WARP_SIZE],
                       size_t offset, bool to_lanes)
{
    if (!piece->is_transposed && piece->run_bytes == WORD)
        move_runs(piece, lanes, offset, to_lanes, WORD);
    else if (!piece->is_transposed && piece->run_bytes == 2 * WORD)
        move_runs(piece, lanes, offset, to_lanes, (size_t)2 * WORD);
    else if (!piece->is_transposed)
        move_runs(piece, lanes, offset, to_lanes, piece->run_bytes);
    else if (piece->element_size == sizeof(uint16_t))
        move_elements(piece, lanes, offset, to_lanes, sizeof(uint16_t));
    else
        move_elements(piece, lanes, offset, to_lanes, piece->element_size);
}

void fragment_move_piece(const struct fragment_piece *piece, void *const lanes[WARP_SIZE],
                         size_t offset, bool to_lanes)
{
    if (to_lanes)
        move_piece(piece, lanes, offset, true);
    else
        move_piece(piece, lanes, offset, false);
}

static struct fragment_piece piece_of_sums(const struct fragment_layout *layout,
                                           const union matrix_sums *sums)
{
    return (struct fragment_piece){.bytes = (unsigned char *)sums,
                                   .pitch = (size_t)LANES_PER_LINE * layout->run_bytes,
                                   .run_bytes = layout->run_bytes};
}

void fragment_read_sums(const struct fragment_layout *layout, void *const lanes[WARP_SIZE],
                        unsigned down, unsigned across, union matrix_sums *sums)
{
    const struct fragment_piece piece = piece_of_sums(layout, sums);
    fragment_move_piece(&piece, lanes, fragment_offset(layout, down, across), false);
}

void fragment_write_sums(const struct fragment_layout *layout, void *const lanes[WARP_SIZE],
                         unsigned down, unsigned across, const union matrix_sums *sums)
{
    const struct fragment_piece piece = piece_of_sums(layout, sums);
    fragment_move_piece(&piece, lanes, fragment_offset(layout, down, across), true);
}
