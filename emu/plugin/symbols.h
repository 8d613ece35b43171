/* symbols.h - what the object file keeps of the unit, and under which linkage.
 *
 * The device object of a .cu file has device code alone. A C file is compiled once, so its host
 * code stays, unchecked.
 */
#ifndef CUEMU_PLUGIN_SYMBOLS_H
#define CUEMU_PLUGIN_SYMBOLS_H

#include "reach.h"

/* Before device code is rewritten: host code in a C file gets its own copy of each function that
 * it shares with the device. */
void separate_host_code(const device_code &code);

/* After the descriptors are emitted. `original` is every symbol from before the rewriting. */
void settle_symbols(const device_code &code, const std::vector<symtab_node *> &original);

#endif
