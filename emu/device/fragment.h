/* fragment.h - which lane of a warp holds which element of a matrix.
 *
 * A matrix is cut into pieces eight lines high. The lines of A and of the sums are rows, and those
 * of B are columns. Four lanes share each line of a piece: each has a run of neighbours, which is
 * two sums, or one register of an operand. A fragment is a lane's runs, piece after piece.
 */
#ifndef CUEMU_DEVICE_FRAGMENT_H
#define CUEMU_DEVICE_FRAGMENT_H

#include "device/math/matrix.h"
#include "module/capability.h"

enum { LANES_PER_LINE = WARP_SIZE / MATRIX_SIDE };

struct fragment_layout {
    enum cuemu_matrix_role role;
    unsigned height, width; /* in pieces */
    unsigned run_bytes;
    bool is_turned; /* the product is made as its own transpose, so the sums' lines are columns */
};

/* Of a warp's share of the form. */
struct fragment_layout fragment_layout_of(const struct matrix_form *form,
                                          enum cuemu_matrix_role role, enum cuemu_matrix_type type);

/* Of a piece's run in a fragment, in bytes. */
size_t fragment_offset(const struct fragment_layout *layout, unsigned down, unsigned across);

/* These take each lane's fragment. */
void fragment_read_strip(const struct fragment_layout *layout, void *const lanes[WARP_SIZE],
                         unsigned down, struct matrix_strip *strip);
void fragment_read_sums(const struct fragment_layout *layout, void *const lanes[WARP_SIZE],
                        unsigned down, unsigned across, union matrix_sums *sums);
void fragment_write_sums(const struct fragment_layout *layout, void *const lanes[WARP_SIZE],
                         unsigned down, unsigned across, const union matrix_sums *sums);

/* A piece as it lies in memory. */
struct fragment_piece {
    unsigned char *bytes;
    size_t pitch;          /* between its lines, or if it is transposed between their elements */
    unsigned element_size; /* a byte for any that are smaller */
    unsigned run_bytes;
    bool is_transposed;
};

/* Moves a piece to or from this offset in each fragment. */
void fragment_move_piece(const struct fragment_piece *piece, void *const lanes[WARP_SIZE],
                         size_t offset, bool to_lanes);

#endif
