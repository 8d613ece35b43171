/* binding.h - texture references. Binding one makes a texture object, and stores that in the
 * device's copy of the reference, where fetches find it.
 */
#ifndef CUEMU_RUNTIME_TEXTURE_BINDING_H
#define CUEMU_RUNTIME_TEXTURE_BINDING_H

#include "runtime/state/call.h"

cudaError_t binding_bind(const struct textureReference *reference,
                         const struct cudaResourceDesc *resource);
cudaError_t binding_bind_linear(size_t *offset, const struct textureReference *reference,
                                const void *pointer, const struct cudaChannelFormatDesc *format,
                                size_t size);
cudaError_t binding_bind_2d(size_t *offset, const struct textureReference *reference,
                            const void *pointer, const struct cudaChannelFormatDesc *format,
                            struct cudaPitchedPtr rows);
cudaError_t binding_find_reference(const struct textureReference **reference, const void *symbol);

/* An object of 0 unbinds. */
cudaError_t binding_set_object(const struct textureReference *reference,
                               cudaTextureObject_t object);

#endif
