/* map.h - a hash table from 64-bit keys to pointers. Start from {0}. No locking. */
#ifndef CUEMU_BASE_MAP_H
#define CUEMU_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t key;
    void *value; /* NULL in an unused entry */
};

struct map {
    struct map_entry *entries;
    size_t capacity;
    size_t count;
};

void *map_get(const struct map *map, uint64_t key);

/* Sets the key's value; NULL removes the key. Returns the old value. */
void *map_put(struct map *map, uint64_t key, void *value);

/* Empties the map, passing each value to release unless that is NULL. */
void map_free(struct map *map, void (*release)(void *value));

/* For building keys: folds a number or a string (NULL is allowed) into a hash. */
uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_string(uint64_t hash, const char *string);

#endif
