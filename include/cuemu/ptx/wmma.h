/* wmma.h - what translated PTX calls for the wmma instructions. */
#ifndef CUEMU_PTX_WMMA_H
#define CUEMU_PTX_WMMA_H

#include "../device/matrix_calls.h"
#include "base.h"

#endif
