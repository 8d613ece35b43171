/* launch_attribute.h - the attributes that cudaLaunchKernelEx and a graph's kernel nodes take. */
#ifndef CUEMU_RUNTIME_WORK_LAUNCH_ATTRIBUTE_H
#define CUEMU_RUNTIME_WORK_LAUNCH_ATTRIBUTE_H

#include "runtime/work/operation.h"

/* These do not check that the launch as a whole is still valid. */
cudaError_t launch_attribute_set(struct kernel_call *call, cudaLaunchAttributeID id,
                                 const cudaLaunchAttributeValue *value);
void launch_attribute_copy_all(struct kernel_call *to, const struct kernel_call *from);

cudaError_t launch_attribute_get(const struct kernel_call *call, cudaLaunchAttributeID id,
                                 cudaLaunchAttributeValue *value);

#endif
