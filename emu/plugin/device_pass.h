/* device_pass.h - the pass that turns a unit's device code into checked code with descriptors.
 *
 * It sees the whole unit, just after SSA form is built. Until then the compiler is held at -O0, so
 * that the program has the same accesses at every level of optimization.
 */
#ifndef CUEMU_PLUGIN_DEVICE_PASS_H
#define CUEMU_PLUGIN_DEVICE_PASS_H

#include "unit.h"

void register_device_pass(const char *plugin_name, target_choice target);

#endif
