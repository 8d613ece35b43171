/* barrier.h - what translated PTX calls for barriers of a block. */
#ifndef CUEMU_PTX_BARRIER_H
#define CUEMU_PTX_BARRIER_H

#include "base.h"

#endif
