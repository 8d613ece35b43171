/* refine.h - what the refine steps of several tables share. */
#ifndef CUEMU_PTX_ROWS_REFINE_H
#define CUEMU_PTX_ROWS_REFINE_H

#include "ptx/row.h"

/* Whether the instruction spells out this modifier for the group, which the row need not have. */
bool ptx_group_is(const struct ptx_match *match, const char *group, const char *text);

/* For a form with ?ftz and T. Defines ${variant}, such as f32 or f32_ftz.
 *
 * Row code does no arithmetic on floats itself, where the unit's --ftz would reach it. It calls the
 * function of include/cuemu/ptx that is named after the instruction's variant. */
bool ptx_name_variant(struct ptx_match *match, struct error *error);

#endif
