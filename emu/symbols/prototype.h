/* prototype.h - giving code that was built from PTX the names and types of its source.
 *
 * The source is a library of its own, which must stay open as long as the PTX's.
 */
#ifndef CUEMU_SYMBOLS_PROTOTYPE_H
#define CUEMU_SYMBOLS_PROTOTYPE_H

#include "symbols/library.h"

/* Of the parameters and the shared variables. Fails if the parameters cannot be the same. */
bool prototype_adopt_kernel(const struct kernel *kernel, const struct kernel *declared,
                            struct error *error);

/* Of each device or constant variable that has a namesake of its size. */
void prototype_adopt_variables(const struct module *module, const struct library *source);

/* Before the module is unloaded. */
void prototype_forget(const struct module *module);

#endif
