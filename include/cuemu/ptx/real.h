/* real.h - what translated PTX calls for arithmetic on floats and doubles. */
#ifndef CUEMU_PTX_REAL_H
#define CUEMU_PTX_REAL_H

#include "base.h"

#endif
