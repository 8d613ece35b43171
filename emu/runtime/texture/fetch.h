/* fetch.h - the parts of fetch.c that PTX's instructions need besides those of texture_abi.h.
 * They are for device threads, and report what is wrong as findings. */
#ifndef CUEMU_RUNTIME_TEXTURE_FETCH_H
#define CUEMU_RUNTIME_TEXTURE_FETCH_H

#include "runtime/texture/object.h"

/* Added to a shape: the coordinates count texels, whatever the texture's sampling says. */
enum { FETCH_AT_TEXEL = 0x2000 };

/* NULL for a bad handle. */
const struct texture *fetch_find_object(const struct cuemu_site *site, enum handle_kind kind,
                                        uint64_t object);

/* The device address of a surface access, or 0 if there is to be none. */
uint64_t fetch_surface_address(const struct cuemu_site *site, uint64_t object, int x, int y, int z,
                               int boundary, size_t size);

#endif
