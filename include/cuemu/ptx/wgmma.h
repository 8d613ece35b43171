/* wgmma.h - what translated PTX calls for a warpgroup's matrix instructions. */
#ifndef CUEMU_PTX_WGMMA_H
#define CUEMU_PTX_WGMMA_H

#include "base.h"

#endif
