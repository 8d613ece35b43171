/* cuda_runtime.h - the CUDA runtime API, and in a .cu file all that device code may use.
 *
 * Programs test for this guard, so it keeps its name.
 */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#ifdef __CUDACC__
#include <cuemu/device/all.h>
#else
#include <cuemu/device/vector_types.h>
#endif

#include "cuda_runtime_api.h"

#if defined(__cplusplus) && __cplusplus >= 201103L
#include <cuemu/runtime/channels.h>
#include <cuemu/runtime/overloads.h>
#ifdef __CUDACC__
#include <cuemu/runtime/textures.h>
#endif
#endif

#endif
