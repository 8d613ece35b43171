#include "check/enclosing_word.h"

#include "base/bits.h"
#include "check/bad_access.h"
#include "check/uninitialized.h"

#include <limits.h>
#include <string.h>

static void check_read(struct thread *thread, const struct access *word,
                       const struct target *target)
{
    struct access read = *word;
    read.size = access_size_inside(word, target);
    const unsigned char *const written = target->view->written;
    if (written && !bits_count(written, target->offset, read.size))
        uninitialized_check_load(thread, &read, target);
    read.kind = ACCESS_READ;
    read.use = USES_POLL >> word->use & 1 ? word->use : USE_POLL;
    access_record(thread, &read, target);
}

void *enclosing_word_load(struct thread *thread, const struct access *word,
                          const struct target *target)
{
    check_read(thread, word, target);
    return memcpy(access_scratch(word), target->host, access_size_inside(word, target));
}

bool enclosing_word_check_atomic(struct thread *thread, const struct access *word,
                                 const struct target *target, uint64_t used)
{
    check_read(thread, word, target);
    if (!used)
        return true;
    const unsigned first = (unsigned)__builtin_ctzll(used) / CHAR_BIT;
    const unsigned end = sizeof used - (unsigned)__builtin_clzll(used) / CHAR_BIT;
    struct access part = *word;
    part.address += first;
    part.size = end - first;
    if (end > access_size_inside(word, target)) {
        bad_access_report(thread, &part);
        return false;
    }
    const struct target bytes = access_target(target->view, target->offset + first);
    uninitialized_check_load(thread, &part, &bytes);
    access_record(thread, &part, &bytes);
    uninitialized_note_store(thread, &part, &bytes);
    return true;
}
