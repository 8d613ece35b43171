/* shared_layout.h - where each shared variable lies in a block's shared memory.
 *
 * The layout is dense, as nvcc's is. A variable that several kernels reach has one offset in all of
 * them, and dynamic shared memory follows a kernel's static variables.
 */
#ifndef CUEMU_MODULE_SHARED_LAYOUT_H
#define CUEMU_MODULE_SHARED_LAYOUT_H

#include "module/module.h"

/* Adds its offset to the address of each static shared variable, which must have one, and sets each
 * kernel's dynamic_shared_offset. */
void shared_layout_assign(struct module *module);

#endif
