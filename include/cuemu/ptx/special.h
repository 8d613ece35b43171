/* special.h - what translated PTX calls for special registers. */
#ifndef CUEMU_PTX_SPECIAL_H
#define CUEMU_PTX_SPECIAL_H

#include "base.h"

#endif
