#include "base/intern.h"

#include "base/alloc.h"
#include "base/map.h"

#include <pthread.h>
#include <string.h>

const char *intern(const char *string)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct map strings;
    if (!string)
        return NULL;
    uint64_t key = hash_string(0, string);
    pthread_mutex_lock(&lock);
    char *kept;
    while ((kept = map_get(&strings, key)) && strcmp(kept, string) != 0)
        key++;
    if (!kept) {
        kept = alloc_string(string);
        map_put(&strings, key, kept);
    }
    pthread_mutex_unlock(&lock);
    return kept;
}
