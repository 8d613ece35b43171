/* mma.h - what translated PTX calls for a warp's matrix instructions. */
#ifndef CUEMU_PTX_MMA_H
#define CUEMU_PTX_MMA_H

#include "../device/matrix_calls.h"
#include "base.h"

#endif
