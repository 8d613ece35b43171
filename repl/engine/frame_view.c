#include "repl/engine/frame_view.h"

#include "base/alloc.h"
#include "memory/memory.h"
#include "symbols/debug_info.h"
#include "symbols/value_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { STRING_LIMIT = 200 };

static bool sees_snapshot(const struct viewpoint *viewpoint)
{
    const struct write_snapshot *write = &viewpoint->debugger->write;
    return write->is_shown && same_thread(write->event.who, viewpoint->who);
}

static unsigned char *in_snapshot(const struct viewpoint *viewpoint, uint64_t address, size_t size)
{
    const struct write_snapshot *write = &viewpoint->debugger->write;
    uint64_t offset = address - write->stack_address;
    if (!sees_snapshot(viewpoint) || offset > write->stack_size ||
        size > write->stack_size - offset)
        return NULL;
    return write->stack + offset;
}

static const struct region *shared_region(const struct viewpoint *viewpoint, uint64_t address,
                                          struct region *room)
{
    enum { NEAR_BYTES = 1 << 20 };
    const struct launch_config *config = debugger_config(viewpoint->debugger);
    const struct cuemu_kernel *kernel = config->kernel->info;
    const struct cuemu_variable *nearest = NULL;
    for (uint32_t i = 0; i < kernel->shared_count; i++) {
        const struct cuemu_variable *variable = kernel->shared[i];
        if (address - variable->address < NEAR_BYTES &&
            (!nearest || variable->address > nearest->address))
            nearest = variable;
    }
    if (!nearest)
        return NULL;
    *room = (struct region){.kind = REGION_VARIABLE,
                            .space = CUEMU_SPACE_SHARED,
                            .base = nearest->address,
                            .size = nearest->size ? nearest->size : config->shared_bytes,
                            .name = nearest->name,
                            .element_size = nearest->element_size};
    return room;
}

const struct region *viewpoint_region(const struct viewpoint *viewpoint, uint64_t address,
                                      struct region *room)
{
    const struct debugger *debugger = viewpoint->debugger;
    const struct region *region = memory_find(debugger->session->device->memory, address);
    if (!debugger->timeline.launch || (region && region->space != CUEMU_SPACE_SHARED))
        return region;
    const struct region *shared = shared_region(viewpoint, address, room);
    return shared ? shared : region;
}

static bool explain_bad_range(const struct viewpoint *viewpoint, uint64_t address, size_t size,
                              struct error *error)
{
    struct region room;
    const struct region *region = viewpoint_region(viewpoint, address, &room);
    const char *name = region && region->name ? region->name : "an allocation";
    error_set(error, "cannot access memory at address 0x%" PRIx64, address);
    if (!region || !error)
        return false;
    if (region->is_freed)
        return FAIL(error, "%s: %s has been freed", error->message, name);
    if (region->space == CUEMU_SPACE_SHARED && !viewpoint->thread)
        return FAIL(error, "%s: %s is shared memory, and the focused block is not running",
                    error->message, name);
    int64_t offset = (int64_t)(address - region->base);
    return FAIL(error, "%s: that is bytes %" PRId64 "..%" PRId64 " of %s, which has %" PRIu64,
                error->message, offset, (int64_t)(address - region->base + size - 1), name,
                region->size);
}

static bool read_between_launches(const struct viewpoint *viewpoint, uint64_t address, void *to,
                                  bool *written, size_t size)
{
    const struct region *region =
        memory_find(viewpoint->debugger->session->device->memory, address);
    if (!region || !region->host || !region_contains(region, address, size))
        return false;
    uint64_t offset = address - region->base;
    memcpy(to, region->host + offset, size);
    for (size_t i = 0; i < size; i++)
        written[i] = region_count_written(region, offset + i, 1);
    return true;
}

static bool read_memory(void *context, uint64_t address, void *to, bool *written, size_t size,
                        struct error *error)
{
    const struct viewpoint *viewpoint = context;
    const struct launch *launch = viewpoint->debugger->timeline.launch;
    const unsigned char *copy = in_snapshot(viewpoint, address, size);
    if (copy) {
        memcpy(to, copy, size);
        memset(written, true, size);
        return true;
    }
    return (launch ? launch_peek(launch, viewpoint->thread, address, to, written, size)
                   : read_between_launches(viewpoint, address, to, written, size)) ||
           explain_bad_range(viewpoint, address, size, error);
}

static bool snapshot_is_live(const struct viewpoint *viewpoint)
{
    const struct frames *then = &viewpoint->debugger->write.frames;
    struct frames now = {0};
    frames_read(&now, viewpoint->debugger->timeline.launch, viewpoint->thread, SIZE_MAX);
    bool live = now.count >= then->count &&
                frames_identity(&now, now.count - then->count) == frames_identity(then, 0);
    frames_free(&now);
    return live;
}

static bool write_memory(void *context, uint64_t address, const void *from, size_t size,
                         struct error *error)
{
    const struct viewpoint *viewpoint = context;
    struct debugger *debugger = viewpoint->debugger;
    unsigned char *copy = in_snapshot(viewpoint, address, size);
    if (!debugger_is_running(debugger, error))
        return false;
    if (copy && !snapshot_is_live(viewpoint))
        return FAIL(error, "the write was the last thing that this function did");
    if (!timeline_poke(&debugger->timeline, viewpoint->who, address, from, size, error))
        return false;
    if (copy)
        memcpy(copy, from, size);
    return true;
}

static bool set_convenience(void *context, const char *name, const struct value *value,
                            struct error *error)
{
    struct viewpoint *viewpoint = context;
    struct contents contents;
    struct binding binding = {0};
    struct value old;
    bool is_built_in =
        names_lookup(viewpoint, name, &binding, &old, NULL) && old.home != VALUE_HELD;
    if (is_built_in || !(isalpha((unsigned char)name[1]) || name[1] == '_'))
        return FAIL(error, "%s cannot be changed", name);
    if (!value_contents(value, &viewpoint->environment, &contents, error))
        return false;
    history_set(&viewpoint->debugger->history, name, value->type, contents);
    return true;
}

void viewpoint_open_frameless(struct viewpoint *viewpoint, struct debugger *debugger,
                              struct thread_id who)
{
    *viewpoint = (struct viewpoint){
        .debugger = debugger,
        .who = who,
        .thread = timeline_thread(&debugger->timeline, who),
        .environment = {viewpoint, names_lookup, names_find_type, read_memory, NULL, NULL},
    };
}

static struct frame *make_frames(struct frames *frames, size_t count)
{
    *frames = (struct frames){alloc_zeroed(count + 1, sizeof(struct frame)), count, count + 1};
    return frames->items;
}

void viewpoint_open(struct viewpoint *viewpoint, struct debugger *debugger, struct thread_id who,
                    size_t limit)
{
    viewpoint_open_frameless(viewpoint, debugger, who);
    const struct frames *saved = &debugger->write.frames;
    if (sees_snapshot(viewpoint) && saved->count)
        memcpy(make_frames(&viewpoint->frames, saved->count), saved->items,
               saved->count * sizeof(struct frame));
    else
        frames_read(&viewpoint->frames, debugger->timeline.launch, viewpoint->thread, limit);
    viewpoint->frame = viewpoint->frames.count ? viewpoint->frames.items : NULL;
}

void viewpoint_open_focus(struct viewpoint *viewpoint, struct debugger *debugger)
{
    viewpoint_open(viewpoint, debugger, debugger->focus, SIZE_MAX);
    if (debugger->frame_number < viewpoint->frames.count)
        viewpoint->frame += debugger->frame_number;
}

void viewpoint_allow_changes(struct viewpoint *viewpoint)
{
    viewpoint->environment.write = write_memory;
    viewpoint->environment.set_variable = set_convenience;
}

void viewpoint_close(struct viewpoint *viewpoint)
{
    frames_free(&viewpoint->frames);
}

bool viewpoint_evaluate(struct viewpoint *viewpoint, const char *text, struct value *value,
                        struct error *error)
{
    struct expr *expr = expr_parse(text, &viewpoint->environment, error);
    bool evaluated = expr && expr_evaluate(expr, &viewpoint->environment, value, error);
    expr_free(expr);
    return evaluated;
}

/* An object's pointer to its virtual table is all that tells its true class. */
static void describe_table(uint64_t address, struct text *out)
{
    static const char prefix[] = "_ZTV";
    const char *symbol = debug_info_symbol(address, NULL);
    if (!symbol || !text_starts_with(symbol, prefix))
        return;
    const char *class = symbol + strlen(prefix);
    text_addf(out, " <vtable for %s>", class + strspn(class, "0123456789"));
}

void viewpoint_describe_address(struct viewpoint *viewpoint, uint64_t address, struct text *out)
{
    struct region room;
    const struct region *region = viewpoint_region(viewpoint, address, &room);
    if (!region)
        describe_table(address, out);
    if (!region || !region->name)
        return;
    text_addf(out, " <%s%s", region->is_freed ? "freed " : "", region->name);
    if (address != region->base)
        text_addf(out, "%+" PRId64, (int64_t)(address - region->base));
    text_add(out, ">");
}

size_t viewpoint_describe_string(struct viewpoint *viewpoint, uint64_t address, struct text *out)
{
    size_t length = 0;
    unsigned char letter = 1;
    bool written = true;
    while (length < STRING_LIMIT &&
           read_memory(viewpoint, address + length, &letter, &written, 1, NULL) && written) {
        if (length++ == 0)
            text_add(out, " \"");
        if (!letter)
            break;
        if (letter == '\n')
            text_add(out, "\\n");
        else if (letter == '"' || letter == '\\')
            text_addf(out, "\\%c", letter);
        else
            text_addf(out, letter >= ' ' && letter <= '~' ? "%c" : "\\%03o", letter);
    }
    if (length)
        text_add(out, letter || !written ? "\"..." : "\"");
    return length;
}

static void describe_pointer(void *context, struct text *out, const struct type *pointer,
                             uint64_t address)
{
    viewpoint_describe_address(context, address, out);
    if (pointer->target->is_character && pointer->target->is_signed)
        viewpoint_describe_string(context, address, out);
}

void viewpoint_format_contents(struct viewpoint *viewpoint, const struct type *type,
                               const struct contents *contents, char format, struct text *out)
{
    struct value_style style = {.format = format,
                                .max_elements = viewpoint->debugger->settings.print_elements,
                                .describe_pointer = describe_pointer,
                                .context = viewpoint};
    value_text_format(out, type, contents->bytes, contents->written, &style);
}

bool viewpoint_format(struct viewpoint *viewpoint, const struct value *value, char format,
                      struct text *out, struct error *error)
{
    struct contents contents;
    if (!value_contents(value, &viewpoint->environment, &contents, error))
        return false;
    viewpoint_format_contents(viewpoint, value->type, &contents, format, out);
    contents_free(&contents);
    return true;
}
