/* handle.h - the numbers that stand for streams, events and the like in a program.
 *
 * A handle is never given out twice, so a stale one is traced to where it was destroyed. Handles
 * depend only on the order of creation.
 */
#ifndef CUEMU_RUNTIME_STATE_HANDLE_H
#define CUEMU_RUNTIME_STATE_HANDLE_H

#include "runtime/state/call.h"

enum handle_kind {
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_GRAPH,
    HANDLE_NODE,
    HANDLE_EXECUTABLE,
    HANDLE_POOL,
    HANDLE_ARRAY,
    HANDLE_TEXTURE,
    HANDLE_SURFACE,
};

/* The handle owns the object, and passes it to `release` (unless NULL) when it is destroyed. */
void *handle_new(enum handle_kind kind, void *object, void (*release)(void *object));

/* The object, or NULL. Device threads may call this during a launch. */
void *handle_peek(enum handle_kind kind, const void *handle);

/* The object; or NULL, after a finding that says that the call returns HANDLE_ERROR. */
void *handle_get(enum handle_kind kind, const void *handle);
#define HANDLE_ERROR cudaErrorInvalidResourceHandle

/* As handle_get, but gives the error, which is HANDLE_ERROR only for a stream, an event or an
 * array. */
cudaError_t handle_check(enum handle_kind kind, const void *handle);

cudaError_t handle_destroy(enum handle_kind kind, const void *handle);
void handle_destroy_all(void);

/* What is wrong with a handle, such as "a stream that was destroyed", for the caller to free. */
char *handle_complaint(enum handle_kind kind, const void *handle);

#endif
