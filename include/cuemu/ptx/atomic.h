/* atomic.h - what translated PTX calls for atomics, fences, and loads and stores with an order. */
#ifndef CUEMU_PTX_ATOMIC_H
#define CUEMU_PTX_ATOMIC_H

#include "move.h"

#endif
