/* variant.h - the refine steps that the tables of floating-point instructions share.
 *
 * Row code does no arithmetic on floats itself, where the unit's --ftz would reach it. It calls the
 * function of include/cuemu/ptx that is named after the instruction's variant.
 */
#ifndef CUEMU_PTX_ROWS_VARIANT_H
#define CUEMU_PTX_ROWS_VARIANT_H

#include "ptx/row.h"

bool ptx_group_is(struct ptx_match *match, const char *group, const char *text);

/* For a form with ?ftz and T. Defines ${variant}, such as f32 or f32_ftz. */
bool ptx_name_variant(struct ptx_match *match, struct error *error);

#endif
