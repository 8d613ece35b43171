/* prototype.h - giving code that was built from PTX the names and types of its source.
 *
 * The source is a library of its own, which must stay open as long as the PTX's.
 */
#ifndef CUEMU_SYMBOLS_PROTOTYPE_H
#define CUEMU_SYMBOLS_PROTOTYPE_H

#include "symbols/library.h"
#include "symbols/type.h"

/* Of the parameters and the shared variables. Fails if the parameters cannot be the same. */
bool prototype_adopt_kernel(const struct kernel *kernel, const struct kernel *declared,
                            struct error *error);

/* Of each device or constant variable that has a namesake of its size. */
void prototype_adopt_variables(const struct module *module, const struct library *source);

/* Gives one parameter a type in place of PTX's. NULL takes that back. */
void prototype_declare_parameter(const struct kernel *kernel, unsigned index,
                                 const struct type *type);

/* If the debug entry is of a parameter that was given a type, replaces its name and type. The
 * caller holds debug_info_lock. */
void prototype_describe_entry(Dwarf_Die *entry, const char **name, const struct type **type);

/* Before the module is unloaded. */
void prototype_forget(const struct module *module);

#endif
