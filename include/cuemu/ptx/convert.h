/* convert.h - what translated PTX calls for conversions. */
#ifndef CUEMU_PTX_CONVERT_H
#define CUEMU_PTX_CONVERT_H

#include "base.h"

#endif
