/* cluster.h - what translated PTX calls for clusters: their registers, barriers and addresses. */
#ifndef CUEMU_PTX_CLUSTER_H
#define CUEMU_PTX_CLUSTER_H

#include "base.h"

#endif
