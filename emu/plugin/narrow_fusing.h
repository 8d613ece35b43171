/* narrow_fusing.h - mul and add on halves or bfloat16s with one rounding, where ptxas fuses them.
 *
 * This is for PTX, whose values go from register to register. As in fusing.h, the choice is made
 * before the checks go in, and carried out afterwards.
 */
#ifndef CUEMU_PLUGIN_NARROW_FUSING_H
#define CUEMU_PLUGIN_NARROW_FUSING_H

#include "gcc.h"

void choose_narrow_fusions(const std::vector<tree> &functions);

/* In the current function. */
void fuse_narrow_multiply_adds();

#endif
