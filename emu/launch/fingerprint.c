#include "launch/fingerprint.h"

#include "launch/state.h"

#include <string.h>

/* Without a shadow, nothing says which pages of an object were written. */
enum { LARGEST_WHOLE_OBJECT = 1 << 30 };

/* A frame's padding is read too. */
__attribute__((no_sanitize_address)) uint64_t fingerprint_stack(const struct thread *thread,
                                                                const uintptr_t *stack)
{
    uint64_t hash = 0;
    for (; (uintptr_t)stack < thread->fiber->top; stack++)
        hash = hash_number(hash, *stack);
    return hash;
}

/* A thread that is still at one site, with no step taken, has not moved. */
static uint64_t hash_thread(const struct thread *thread, const struct lap *lap)
{
    if (lap->is_waiting)
        return lap->hash;
    return hash_number(hash_number(thread->steps, (uintptr_t)thread->site), thread->state);
}

uint64_t fingerprint_threads(const struct worker *worker)
{
    uint64_t hash = device_worker(worker)->run.clock_readings;
    for (size_t i = 0; i < worker->resident_count; i++) {
        const struct block *const block = worker->residents[i];
        for (unsigned t = 0; t < worker->launch->plan.block_threads; t++)
            hash = hash_number(hash, hash_thread(&block->threads[t], &whole_block(block)->laps[t]));
    }
    return hash;
}

struct digest {
    uint64_t hash, byte_count;
};

static void add_bytes(struct digest *digest, const unsigned char *bytes, uint64_t size)
{
    uint64_t word = 0;
    digest->byte_count += size;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        digest->hash = hash_number(digest->hash, word);
    }
    memcpy(&word, bytes, size);
    digest->hash = hash_number(digest->hash, word);
}

static bool add_view(struct digest *digest, const struct view *view)
{
    if (view->is_guessed || view->region->is_read_only || !view->region->host)
        return true;
    if (!view->pages && view->size > LARGEST_WHOLE_OBJECT)
        return false;
    if (!view->pages)
        add_bytes(digest, view->host, view->size);
    for (size_t i = 0; view->pages && i < view->touched_count; i++) {
        const struct page *const page = &view->pages[view->touched[i]];
        if (page->is_written)
            add_bytes(digest, view->host + (view->touched[i] << PAGE_SHIFT), page->bytes);
    }
    return true;
}

uint64_t fingerprint_memory(const struct worker *worker, uint64_t *byte_count)
{
    struct digest digest = {.hash = memory_heap_bytes(worker->launch->device->memory)};
    for (size_t i = 0; i < worker->resident_count; i++)
        add_bytes(&digest, check_block(worker->residents[i])->shared,
                  worker->launch->plan.shared_storage_bytes);
    const struct map *const views = &check_worker(worker)->shadow.views;
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < views->capacity; i++) {
        const struct view *const view = views->entries[i].value;
        is_whole = !view || add_view(&digest, view);
    }
    *byte_count += digest.byte_count;
    return is_whole ? digest.hash : 0;
}
