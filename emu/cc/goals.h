/* goals.h - making what a command line of `cuemu cc` asks for: objects, an archive, a library, a
 * program, preprocessed text or dependencies. */
#ifndef CUEMU_CC_GOALS_H
#define CUEMU_CC_GOALS_H

#include "cc/nvcc_flags.h"

/* The tools' own messages go to standard error. Help, the version and the lists of architectures
 * are for the caller to print. */
bool goals_build(const struct nvcc_flags *flags, struct error *error);

#endif
