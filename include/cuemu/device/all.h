/* all.h - everything that device code has without including anything, for C and for C++.
 *
 * Both passes of a .cu file see the same declarations, so the host pass can parse device code.
 */
#ifndef CUEMU_DEVICE_ALL_H
#define CUEMU_DEVICE_ALL_H

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef __cplusplus
#include <initializer_list>
#endif

#include "atomics.h"
#include "clusters.h"
#include "extensions.h"
#include "integer.h"
#include "maths.h"
#include "memory_access.h"
#include "min_max.h"
#include "rounding.h"
#include "shared_address.h"
#include "simd.h"
#include "threads.h"
#include "vector_types.h"
#include "warp.h"

#endif
