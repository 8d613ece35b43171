/* fusing.h - a * b + c with one rounding, in the places where nvcc fuses it.
 *
 * The choice is made on the code as it was written, and carried out after the checks are in, so
 * findings and step counts are the same with and without it.
 */
#ifndef CUEMU_PLUGIN_FUSING_H
#define CUEMU_PLUGIN_FUSING_H

#include "gcc.h"

/* For all device functions, once they are prepared and before their statements are numbered. */
void choose_fusions(const std::vector<tree> &functions);

/* In the current function. Returns the fused operations, which are calls of fma. */
std::vector<gimple *> fuse_multiply_adds();

#endif
