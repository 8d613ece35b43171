/* error.c - the thread's last error, and the text of each error code. */
#include "runtime/state/call.h"
#include "runtime/state/error_text.h"

cudaError_t cudaPeekAtLastError(void)
{
    return call_peek_last_error();
}

cudaError_t cudaGetLastError(void)
{
    return call_take_last_error();
}

const char *cudaGetErrorName(cudaError_t error)
{
    return error_text_name(error);
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error_text_message(error);
}
