/* narrow.h - what translated PTX calls for arithmetic on half and bfloat16. */
#ifndef CUEMU_PTX_NARROW_H
#define CUEMU_PTX_NARROW_H

#include "base.h"

#endif
