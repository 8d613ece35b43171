/* constants.h - the values of constants that have no storage, in DWARF, for the debugger.
 *
 * GCC leaves them out when it expects to emit the variable, which the device side then drops, and
 * for the static members of a class template.
 */
#ifndef CUEMU_PLUGIN_CONSTANTS_H
#define CUEMU_PLUGIN_CONSTANTS_H

void register_constant_values(const char *plugin_name);

#endif
