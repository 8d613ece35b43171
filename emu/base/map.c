#include "base/map.h"

#include "base/alloc.h"

#include <stdlib.h>

uint64_t hash_number(uint64_t hash, uint64_t number)
{
    uint64_t mixed = (hash * 0x9e3779b97f4a7c15U + 0x632be59bd9b4e019U) ^ number;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
}

uint64_t hash_string(uint64_t hash, const char *string)
{
    for (; string && *string; string++)
        hash = (hash ^ (unsigned char)*string) * 0x100000001b3U;
    return hash_number(hash, 0);
}

static size_t home_of(const struct map *map, uint64_t key)
{
    return hash_number(0, key) & (map->capacity - 1);
}

static size_t position_of(const struct map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return at;
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? map->entries[position_of(map, key)].value : NULL;
}

static void grow(struct map *map)
{
    const struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = alloc_zeroed(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            map->entries[position_of(map, old.entries[i].key)] = old.entries[i];
    free(old.entries);
}

/* Moves later entries of the same run into a hole, so that probing still reaches them. */
static void close_hole(struct map *map, size_t hole)
{
    const size_t mask = map->capacity - 1;
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            map->entries[at].value = NULL;
            hole = at;
        }
    }
}

void *map_put(struct map *map, uint64_t key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    const size_t at = position_of(map, key);
    void *const old = map->entries[at].value;
    map->entries[at] = (struct map_entry){key, value};
    if (value && !old)
        map->count++;
    if (old && !value) {
        map->count--;
        close_hole(map, at);
    }
    return old;
}

void map_free(struct map *map, void (*release)(void *value))
{
    for (size_t i = 0; release && i < map->capacity; i++)
        if (map->entries[i].value)
            release(map->entries[i].value);
    free(map->entries);
    *map = (struct map){0};
}
