#include "runtime/state/printf_buffer.h"

#include "base/alloc.h"
#include "base/text.h"
#include "runtime/state/program.h"

#include <cuemu/cuda/cuPrintf.cuh>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    HELD_BYTES = 64 * 1024, /* beyond this text is passed on, so that a long kernel shows life */
    RECORD_BYTES = 256,     /* what each cuPrintf takes of its buffer */
};

struct record {
    char *text;
    uint64_t block;
    unsigned thread;
};

static void (*pass_on)(void *context, const struct printed *printed);
static struct text held;
static bool was_used;

/* cuPrintf's buffer: a ring, in which new records replace the oldest. */
static struct ring {
    struct record *records;
    size_t room, first, count;
    long only_thread, only_block;
} ring;

void printf_buffer_flush(void)
{
    if (held.length == 0)
        return;
    pass_on(
        program_device()->hooks.context,
        &(struct printed){.channel = CUEMU_PRINT_PRINTF, .text = held.data, .length = held.length});
    text_free(&held);
}

void printf_buffer_discard(void)
{
    text_free(&held);
}

bool printf_buffer_was_used(void)
{
    return was_used;
}

void printf_buffer_reset(void)
{
    was_used = false;
}

static void drop_oldest(void)
{
    free(ring.records[ring.first].text);
    ring.first = (ring.first + 1) % ring.room;
    ring.count--;
}

static void store(struct record record)
{
    if (ring.count == ring.room) {
        device_notice(program_device(), "cuPrintf's buffer is full and loses its oldest text: give "
                                        "cudaPrintfInit 256 bytes for each call");
        drop_oldest();
    }
    ring.records[(ring.first + ring.count++) % ring.room] = record;
}

static bool passes(long only, uint64_t index)
{
    return only == CUPRINTF_UNRESTRICTED || (uint64_t)only == index;
}

static void on_cuprintf(const struct printed *printed)
{
    if (!ring.records) {
        device_notice(program_device(), "cuPrintf prints nothing until cudaPrintfInit is called");
        return;
    }
    char *const text = alloc_format("%.*s", (int)printed->length, printed->text);
    const size_t prefix = strlen(CUEMU_CUPRINTF_RESTRICT);
    if (strncmp(text, CUEMU_CUPRINTF_RESTRICT, prefix) == 0) {
        char *rest = NULL;
        ring.only_thread = strtol(text + prefix, &rest, 10);
        ring.only_block = strtol(rest, NULL, 10);
    } else if (passes(ring.only_thread, printed->thread) &&
               passes(ring.only_block, printed->block)) {
        store((struct record){text, printed->block, printed->thread});
        return;
    }
    free(text);
}

static void on_print(void *context, const struct printed *printed)
{
    was_used |= printed->channel == CUEMU_PRINT_PRINTF;
    if (printed->channel == CUEMU_PRINT_CUPRINTF) {
        on_cuprintf(printed);
    } else if (program_device()->driver.run) {
        pass_on(context, printed);
    } else {
        text_add_bytes(&held, printed->text, printed->length);
        if (held.length > HELD_BYTES)
            printf_buffer_flush();
    }
}

void printf_buffer_start(void)
{
    pass_on = program_device()->hooks.print;
    if (pass_on)
        program_device()->hooks.print = on_print;
}

cudaError_t printf_buffer_end_ring(void)
{
    if (ring.count > 0)
        device_notice(program_device(),
                      "some of cuPrintf's text was never shown: call cudaPrintfDisplay");
    while (ring.count > 0)
        drop_oldest();
    free(ring.records);
    ring = (struct ring){0};
    return cudaSuccess;
}

void printf_buffer_finish(void)
{
    printf_buffer_flush();
    printf_buffer_end_ring();
}

cudaError_t printf_buffer_start_ring(size_t bytes)
{
    printf_buffer_end_ring();
    const size_t room = bytes / RECORD_BYTES + (bytes % RECORD_BYTES != 0 || bytes == 0);
    ring = (struct ring){.records = calloc(room, sizeof(struct record)),
                         .room = room,
                         .only_thread = CUPRINTF_UNRESTRICTED,
                         .only_block = CUPRINTF_UNRESTRICTED};
    return ring.records ? cudaSuccess : cudaErrorInitializationError;
}

cudaError_t printf_buffer_show_ring(FILE *file, bool show_thread)
{
    if (!ring.records)
        return cudaErrorMissingConfiguration;
    while (ring.count > 0) {
        const struct record *const record = &ring.records[ring.first];
        if (show_thread)
            fprintf(file, "[%" PRIu64 ", %u]: ", record->block, record->thread);
        fputs(record->text, file);
        drop_oldest();
    }
    return cudaSuccess;
}

int cuemu_rt_cuprintf_is_buffered(void)
{
    return ring.records != NULL;
}
