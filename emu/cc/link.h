/* link.h - from objects to a program, a shared library or an archive. */
#ifndef CUEMU_CC_LINK_H
#define CUEMU_CC_LINK_H

#include "cc/build.h"

/* `inputs` are objects, archives, libraries and -l flags, in order. `only_c` is true if none of
 * them can need the C++ library. */
bool link_output(const struct build *build, const struct words *inputs, bool only_c,
                 const char *output, struct error *error);

bool link_archive(const struct build *build, const struct words *objects, const char *output,
                  struct error *error);

/* Device code is linked with the rest, so the object that nvcc's -dlink makes can be empty. */
bool link_device_code(const struct build *build, const char *output, struct error *error);

#endif
