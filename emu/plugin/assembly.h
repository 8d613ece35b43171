/* assembly.h - the asm statements that `cuemu cc` could not translate: see cuemu/ptx/marks.h. */
#ifndef CUEMU_PLUGIN_ASSEMBLY_H
#define CUEMU_PLUGIN_ASSEMBLY_H

#include "gcc.h"

bool is_refused_assembly(const gimple *statement);
std::string reason_to_refuse(const gimple *assembly);

/* For one that no kernel of this unit reaches: it reports the reason if it is ever run. */
void disarm_assembly(gimple *assembly);

#endif
