/* texture.h - what translated PTX calls for textures and surfaces. */
#ifndef CUEMU_PTX_TEXTURE_H
#define CUEMU_PTX_TEXTURE_H

#include "../device/texture_calls.h"
#include "base.h"

#endif
