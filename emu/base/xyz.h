/* xyz.h - threads and blocks by their coordinates, and by linear index with x running fastest. */
#ifndef CUEMU_BASE_XYZ_H
#define CUEMU_BASE_XYZ_H

#include <stdint.h>

struct xyz {
    uint32_t x, y, z;
};

/* For printf: "(1,0,0)". */
#define XYZ_FORMAT "(%u,%u,%u)"
#define XYZ_ARGUMENTS(xyz) (xyz).x, (xyz).y, (xyz).z

/* UINT64_MAX if it is more than that. */
static inline uint64_t xyz_volume(struct xyz shape)
{
    uint64_t volume = 0;
    return __builtin_mul_overflow((uint64_t)shape.x * shape.y, shape.z, &volume) ? UINT64_MAX
                                                                                 : volume;
}

static inline struct xyz xyz_divide(struct xyz a, struct xyz b)
{
    return (struct xyz){a.x / b.x, a.y / b.y, a.z / b.z};
}

static inline struct xyz xyz_remainder(struct xyz a, struct xyz b)
{
    return (struct xyz){a.x % b.x, a.y % b.y, a.z % b.z};
}

static inline uint64_t xyz_to_linear(struct xyz index, struct xyz shape)
{
    return ((uint64_t)index.z * shape.y + index.y) * shape.x + index.x;
}

static inline struct xyz xyz_from_linear(uint64_t linear, struct xyz shape)
{
    if (linear < shape.x)
        return (struct xyz){(uint32_t)linear, 0, 0};
    const uint64_t row = linear / shape.x;
    return (struct xyz){(uint32_t)(linear % shape.x), (uint32_t)(row % shape.y),
                        (uint32_t)(row / shape.y)};
}

#endif
