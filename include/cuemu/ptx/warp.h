/* warp.h - what translated PTX calls for shuffles, votes and matches. */
#ifndef CUEMU_PTX_WARP_H
#define CUEMU_PTX_WARP_H

#include "base.h"

#endif
