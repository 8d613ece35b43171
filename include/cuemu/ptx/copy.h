/* copy.h - what translated PTX calls for asynchronous copies and proxy fences. */
#ifndef CUEMU_PTX_COPY_H
#define CUEMU_PTX_COPY_H

#include "base.h"

#endif
