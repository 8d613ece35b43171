/* binding.h - texture references. Binding one makes a texture object, and stores that in the
 * device's copy of the reference, where fetches find it. */
#ifndef CUEMU_RUNTIME_TEXTURE_BINDING_H
#define CUEMU_RUNTIME_TEXTURE_BINDING_H

/* A program may change a reference's modes after binding it. Call this before each launch. */
void reference_update_all(void);

void reference_forget_all(void);

#endif
