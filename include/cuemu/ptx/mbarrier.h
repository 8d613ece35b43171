/* mbarrier.h - what translated PTX calls for barriers in shared memory. */
#ifndef CUEMU_PTX_MBARRIER_H
#define CUEMU_PTX_MBARRIER_H

#include "../device/async_calls.h"
#include "base.h"

#endif
