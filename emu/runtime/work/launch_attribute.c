#include "runtime/work/launch_attribute.h"

#include "runtime/state/program.h"

static cudaError_t refuse(cudaLaunchAttributeID id)
{
    if (id != cudaLaunchAttributeSynchronizationPolicy)
        program_refuse("launch attribute %d is not supported", (int)id);
    return call_misuse(cudaErrorInvalidValue, NULL, "is given an attribute that only streams have");
}

cudaError_t launch_attribute_set(struct kernel_call *call, cudaLaunchAttributeID id,
                                 const cudaLaunchAttributeValue *value)
{
    switch (id) {
    case cudaLaunchAttributeIgnore:
        break;
    case cudaLaunchAttributeAccessPolicyWindow:
        call->hints.window = value->accessPolicyWindow;
        break;
    case cudaLaunchAttributeCooperative:
        call->config.cooperative = value->cooperative;
        break;
    case cudaLaunchAttributeClusterDimension:
        call->config.cluster =
            (struct xyz){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
        break;
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
        if ((unsigned)value->clusterSchedulingPolicyPreference >
            cudaClusterSchedulingPolicyLoadBalancing)
            return call_misuse(cudaErrorInvalidValue, NULL,
                               "is given no cudaClusterSchedulingPolicy");
        call->hints.cluster_policy = value->clusterSchedulingPolicyPreference;
        break;
    case cudaLaunchAttributePriority:
        call->hints.priority = value->priority;
        break;
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
        call->hints.carveout = value->sharedMemCarveout;
        break;
    default:
        return refuse(id);
    }
    return cudaSuccess;
}

void launch_attribute_copy_all(struct kernel_call *to, const struct kernel_call *from)
{
    to->config.cooperative = from->config.cooperative;
    to->config.cluster = from->config.cluster;
    to->hints = from->hints;
}

cudaError_t launch_attribute_get(const struct kernel_call *call, cudaLaunchAttributeID id,
                                 cudaLaunchAttributeValue *value)
{
    const struct xyz cluster = call->config.cluster;
    switch (id) {
    case cudaLaunchAttributeIgnore:
        break;
    case cudaLaunchAttributeAccessPolicyWindow:
        value->accessPolicyWindow = call->hints.window;
        break;
    case cudaLaunchAttributeCooperative:
        value->cooperative = call->config.cooperative;
        break;
    case cudaLaunchAttributeClusterDimension:
        *value = (cudaLaunchAttributeValue){.clusterDim = {cluster.x, cluster.y, cluster.z}};
        break;
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
        value->clusterSchedulingPolicyPreference = call->hints.cluster_policy;
        break;
    case cudaLaunchAttributePriority:
        value->priority = call->hints.priority;
        break;
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
        value->sharedMemCarveout = call->hints.carveout;
        break;
    default:
        return refuse(id);
    }
    return cudaSuccess;
}
