/* bits.h - what translated PTX calls for logic, shifts and bit fields. */
#ifndef CUEMU_PTX_BITS_H
#define CUEMU_PTX_BITS_H

#include "base.h"

#endif
