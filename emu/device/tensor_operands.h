/* tensor_operands.h - a tensor copy's map and coordinates: fetching them, and what they must be.
 *
 * All is for the running thread. Where a copy cannot go on, the launch ends as it does on a GPU.
 */
#ifndef CUEMU_DEVICE_TENSOR_OPERANDS_H
#define CUEMU_DEVICE_TENSOR_OPERANDS_H

#include "check/state.h"
#include "device/reduction.h"
#include "device/tensor_box.h"

/* The map at a device address, for an instruction of this rank and mode. */
struct tensor_map tensor_operands_fetch_map(const struct cuemu_site *site, uint64_t address,
                                            unsigned rank, bool is_im2col);

void tensor_operands_check_start(const struct cuemu_site *site, const struct tensor_map *map,
                                 const int32_t *start, bool is_store);
void tensor_operands_check_reduction(const struct cuemu_site *site, struct reduction reduction);

/* The row lies inside the tensor, but not inside the region that the tensor starts in. */
void tensor_operands_report_overhang(const struct cuemu_site *site, const struct tensor_map *map,
                                     const struct tensor_row *row, const struct region *region,
                                     enum access_kind kind);

#endif
