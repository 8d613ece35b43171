/* move.h - what translated PTX calls for moves, and weak loads and stores. */
#ifndef CUEMU_PTX_MOVE_H
#define CUEMU_PTX_MOVE_H

#include "base.h"

#endif
