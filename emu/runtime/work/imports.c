#include "runtime/work/imports.h"

#include "memory/address.h"
#include "symbols/loaded.h"

#include <stdlib.h>
#include <string.h>

static uintptr_t dynamic_value(const struct loaded *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = NULL;
    for (size_t i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == PT_DYNAMIC)
            entry = loaded_pointer(object, object->segments[i].p_vaddr);
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry && entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static bool mentions(const struct loaded *object, const char *text)
{
    const uintptr_t names = dynamic_value(object, DT_STRTAB);
    /* The loader relocates the entry only where it can write to it. */
    return names &&
           memmem(names < object->bias ? loaded_pointer(object, names) : address_pointer(names),
                  dynamic_value(object, DT_STRSZ), text, strlen(text));
}

bool imports_mention(const char *text)
{
    struct loaded own = {0};
    size_t count = 0;
    struct loaded *const objects = loaded_list(&count);
    bool is_found = !loaded_at((uintptr_t)imports_mention, &own);
    for (size_t i = 0; i < count && !is_found; i++)
        is_found = objects[i].segments != own.segments && mentions(&objects[i], text);
    free(objects);
    return is_found;
}
