/* warp.h - what translated PTX calls for shuffles, votes and matches. */
#ifndef CUEMU_PTX_WARP_H
#define CUEMU_PTX_WARP_H

#include "base.h"

/* A shuffle's c has the mask of a segment's lanes in bits 8 to 12, and the lane at which reading
 * stops in bits 0 to 4. Each of these gives the source lane, or -1 if it lies beyond that. */
CUEMU_FORMULA(int, cuemu_ptx_own_lane, (void), (int)cuemu_rt_running.lane)
CUEMU_FORMULA(int, cuemu_ptx_in_segment, (uint32_t lane, uint32_t c),
              (int)(((cuemu_rt_running.lane & c >> 8) | (lane & ~(c >> 8))) & 31))
CUEMU_FORMULA(int, cuemu_ptx_not_above, (int lane, uint32_t c),
              lane <= cuemu_ptx_in_segment(c, c) ? lane : -1)
CUEMU_FORMULA(int, cuemu_ptx_not_below, (int lane, uint32_t c),
              lane >= cuemu_ptx_in_segment(c, c) ? lane : -1)
CUEMU_FORMULA(int, cuemu_ptx_source_up, (uint32_t b, uint32_t c),
              cuemu_ptx_not_below(cuemu_ptx_own_lane() - (int)(b & 31), c))
CUEMU_FORMULA(int, cuemu_ptx_source_down, (uint32_t b, uint32_t c),
              cuemu_ptx_not_above(cuemu_ptx_own_lane() + (int)(b & 31), c))
CUEMU_FORMULA(int, cuemu_ptx_source_bfly, (uint32_t b, uint32_t c),
              cuemu_ptx_not_above(cuemu_ptx_own_lane() ^ (int)(b & 31), c))
CUEMU_FORMULA(int, cuemu_ptx_source_idx, (uint32_t b, uint32_t c),
              cuemu_ptx_not_above(cuemu_ptx_in_segment(b, c), c))

CUEMU_FORMULA(uint32_t, cuemu_ptx_shuffle, (int form, uint32_t mask, uint32_t value, int source),
              (uint32_t)cuemu_rt_warp(cuemu_rt_here(), CUEMU_WARP_SHFL_IDX | form, mask, value,
                                      source < 0 ? cuemu_ptx_own_lane() : source, 32))

#endif
