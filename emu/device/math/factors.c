#include <cuemu/abi.h>
#include <cuemu/runtime/factors.h>

CUEMU_EXPORT CUEMU_TLS struct cuemu_factors cuemu_rt_factors;
