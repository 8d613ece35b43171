/* ptx_names.h - PTX's own names for what is declared in a translated .ptx file.
 *
 * C cannot spell %r5 or scale<float>. A declaration with cuemu_ptx_name("NAME"), or a kernel with
 * cuemu_ptx_name("NAME", "SYMBOL"), is known by NAME in descriptors and in debug information.
 */
#ifndef CUEMU_PLUGIN_PTX_NAMES_H
#define CUEMU_PLUGIN_PTX_NAMES_H

#include "gcc.h"

/* Called only if the unit is a translated file. */
void register_ptx_names(const char *plugin_name);

/* Its lines are then another file's, in which its columns mean nothing. */
bool is_translated_ptx();

/* The symbol that a GPU would know the kernel by. */
const char *kernel_symbol(tree kernel);

#endif
