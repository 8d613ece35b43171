/* compare.h - what translated PTX calls for comparisons and selections. */
#ifndef CUEMU_PTX_COMPARE_H
#define CUEMU_PTX_COMPARE_H

#include "base.h"

#endif
