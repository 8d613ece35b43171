#include <cuemu/runtime/fusing.h>

#include <math.h>

CUEMU_TLS struct cuemu_factors cuemu_rt_factors;

float cuemu_rt_fmaf(float x, float y, float z)
{
    return fmaf(x, y, z);
}

double cuemu_rt_fma(double x, double y, double z)
{
    return fma(x, y, z);
}
