/* integer.h - what translated PTX calls for integer arithmetic, with carries. */
#ifndef CUEMU_PTX_INTEGER_H
#define CUEMU_PTX_INTEGER_H

#include "base.h"

#endif
