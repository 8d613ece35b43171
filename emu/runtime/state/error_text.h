/* error_text.h - the names and messages of CUDA's error codes. */
#ifndef CUEMU_RUNTIME_STATE_ERROR_TEXT_H
#define CUEMU_RUNTIME_STATE_ERROR_TEXT_H

#include <cuemu/cuda/cuda_runtime_api.h>

const char *error_text_name(cudaError_t error);
const char *error_text_message(cudaError_t error);

#endif
