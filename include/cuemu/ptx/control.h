/* control.h - what translated PTX calls for branches, calls and ends. */
#ifndef CUEMU_PTX_CONTROL_H
#define CUEMU_PTX_CONTROL_H

#include "base.h"

#endif
