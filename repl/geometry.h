/* geometry.h - threads and blocks by coordinates, which users give, and by number, x fastest. */
#ifndef CUEMU_REPL_GEOMETRY_H
#define CUEMU_REPL_GEOMETRY_H

#include "report/finding.h"

static inline uint64_t geometry_count(struct xyz size)
{
    return (uint64_t)size.x * size.y * size.z;
}

static inline uint64_t geometry_number(struct xyz position, struct xyz size)
{
    return ((uint64_t)position.z * size.y + position.y) * size.x + position.x;
}

static inline struct xyz geometry_position(uint64_t number, struct xyz size)
{
    return (struct xyz){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

#endif
