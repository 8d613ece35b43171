#include "repl/engine/frame_view.h"

#include "base/alloc.h"
#include "memory/memory.h"
#include "memory/shared_address.h"
#include "symbols/debug_info.h"
#include "symbols/value_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { STRING_LIMIT = 200 };

static bool sees_snapshot(const struct frame_view *view)
{
    const struct write_snapshot *write = &view->debugger->write;
    return write->is_shown && thread_id_equals(write->event.who, view->who);
}

static unsigned char *in_snapshot(const struct frame_view *view, uint64_t address, size_t size)
{
    const struct write_snapshot *write = &view->debugger->write;
    uint64_t offset = address - write->stack_address;
    if (!sees_snapshot(view) || offset > write->stack_size || size > write->stack_size - offset)
        return NULL;
    return write->stack + offset;
}

static const struct region *shared_region(const struct frame_view *view, uint64_t address,
                                          struct region *room)
{
    enum { NEAR_BYTES = 1 << 20 };
    const struct launch_config *config = debugger_config(view->debugger);
    const struct cuemu_kernel *kernel = config->kernel->info;
    const struct cuemu_variable *nearest = NULL;
    uint64_t base = 0;
    for (uint32_t i = 0; i < kernel->shared_count; i++) {
        const struct cuemu_variable *variable = kernel->shared[i];
        const uint64_t start = address_in_rank(module_variable_address(config->kernel, variable),
                                               address_rank(address));
        if (address - start < NEAR_BYTES && start > base) {
            nearest = variable;
            base = start;
        }
    }
    if (!nearest)
        return NULL;
    *room = (struct region){.kind = REGION_VARIABLE,
                            .space = CUEMU_SPACE_SHARED,
                            .base = base,
                            .size = nearest->size ? nearest->size : config->shared_bytes,
                            .name = nearest->name,
                            .element_size = nearest->element_size};
    return room;
}

unsigned frame_view_cluster_rank(const struct frame_view *view)
{
    struct thread_view thread = {0};
    if (view->thread)
        thread_view(view->thread, &thread);
    return thread.cluster_rank;
}

const struct region *frame_view_region(const struct frame_view *view, uint64_t address,
                                       struct region *room)
{
    const struct debugger *debugger = view->debugger;
    const struct region *region = memory_find(debugger->session->device->memory, address);
    if (!debugger->timeline.launch || (region && region->space != CUEMU_SPACE_SHARED))
        return region;
    const struct region *shared = shared_region(view, address, room);
    return shared ? shared : region;
}

static bool explain_bad_range(const struct frame_view *view, uint64_t address, size_t size,
                              struct error *error)
{
    struct region room;
    const struct region *region = frame_view_region(view, address, &room);
    const char *name = region && region->name ? region->name : "an allocation";
    error_set(error, "cannot access memory at address 0x%" PRIx64, address);
    if (!region || !error)
        return false;
    if (region->is_freed)
        return FAIL(error, "%s: %s has been freed", error->message, name);
    if (region->space == CUEMU_SPACE_SHARED && !view->thread)
        return FAIL(error, "%s: %s is shared memory, and the focused block is not running",
                    error->message, name);
    int64_t offset = (int64_t)(address - region->base);
    return FAIL(error, "%s: that is bytes %" PRId64 "..%" PRId64 " of %s, which has %" PRIu64,
                error->message, offset, (int64_t)(address - region->base + size - 1), name,
                region->size);
}

static bool read_between_launches(const struct frame_view *view, uint64_t address, void *to,
                                  bool *written, size_t size)
{
    const struct region *region = memory_find(view->debugger->session->device->memory, address);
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
    const struct frame_view *view = context;
    const struct launch *launch = view->debugger->timeline.launch;
    const unsigned char *copy = in_snapshot(view, address, size);
    if (copy) {
        memcpy(to, copy, size);
        memset(written, true, size);
        return true;
    }
    return (launch ? launch_peek(launch, view->thread, address, to, written, size)
                   : read_between_launches(view, address, to, written, size)) ||
           explain_bad_range(view, address, size, error);
}

static bool snapshot_is_live(const struct frame_view *view)
{
    const struct frames *then = &view->debugger->write.frames;
    struct frames now = {0};
    frames_read(&now, view->debugger->timeline.launch, view->thread, SIZE_MAX);
    bool live = now.count >= then->count &&
                frames_identity(&now, now.count - then->count) == frames_identity(then, 0);
    frames_free(&now);
    return live;
}

static bool write_memory(void *context, uint64_t address, const void *from, size_t size,
                         struct error *error)
{
    const struct frame_view *view = context;
    struct debugger *debugger = view->debugger;
    unsigned char *copy = in_snapshot(view, address, size);
    if (!debugger_is_running(debugger, error))
        return false;
    if (copy && !snapshot_is_live(view))
        return FAIL(error, "the write was the last thing that this function did");
    if (!timeline_poke(&debugger->timeline, view->who, address, from, size, error))
        return false;
    if (copy)
        memcpy(copy, from, size);
    return true;
}

static bool set_convenience(void *context, const char *name, const struct value *value,
                            struct error *error)
{
    struct frame_view *view = context;
    struct contents contents;
    struct binding binding = {0};
    struct value old;
    bool is_built_in = names_lookup(view, name, &binding, &old, NULL) && old.home != VALUE_HELD;
    if (is_built_in || !(isalpha((unsigned char)name[1]) || name[1] == '_'))
        return FAIL(error, "%s cannot be changed", name);
    if (!value_contents(value, &view->environment, &contents, error))
        return false;
    history_set(&view->debugger->history, name, value->type, contents);
    return true;
}

void frame_view_open_frameless(struct frame_view *view, struct debugger *debugger,
                               struct thread_id who)
{
    *view = (struct frame_view){
        .debugger = debugger,
        .who = who,
        .thread = timeline_thread(&debugger->timeline, who),
        .environment = {view, names_lookup, names_find_type, read_memory, NULL, NULL},
    };
}

static struct frame *make_frames(struct frames *frames, size_t count)
{
    *frames = (struct frames){alloc_zeroed(count + 1, sizeof(struct frame)), count, count + 1};
    return frames->items;
}

void frame_view_open(struct frame_view *view, struct debugger *debugger, struct thread_id who,
                     size_t limit)
{
    frame_view_open_frameless(view, debugger, who);
    const struct frames *saved = &debugger->write.frames;
    if (sees_snapshot(view) && saved->count)
        memcpy(make_frames(&view->frames, saved->count), saved->items,
               saved->count * sizeof(struct frame));
    else
        frames_read(&view->frames, debugger->timeline.launch, view->thread, limit);
    view->frame = view->frames.count ? view->frames.items : NULL;
}

void frame_view_open_focus(struct frame_view *view, struct debugger *debugger)
{
    frame_view_open(view, debugger, debugger->focus, SIZE_MAX);
    if (debugger->frame_number < view->frames.count)
        view->frame += debugger->frame_number;
}

void frame_view_allow_changes(struct frame_view *view)
{
    view->environment.write = write_memory;
    view->environment.set_variable = set_convenience;
}

void frame_view_close(struct frame_view *view)
{
    frames_free(&view->frames);
}

struct expr *frame_view_parse_in_focus(struct debugger *debugger, const char *text,
                                       struct error *error)
{
    struct frame_view view;
    frame_view_open_focus(&view, debugger);
    struct expr *expr = expr_parse(text, &view.environment, error);
    frame_view_close(&view);
    return expr;
}

bool frame_view_evaluate(struct frame_view *view, const char *text, struct value *value,
                         struct error *error)
{
    struct expr *expr = expr_parse(text, &view->environment, error);
    bool evaluated = expr && expr_evaluate(expr, &view->environment, value, error);
    expr_free(expr);
    return evaluated;
}

/* An object's pointer to its virtual table is all that tells its true class. */
static void add_vtable(uint64_t address, struct text *out)
{
    static const char prefix[] = "_ZTV";
    const char *symbol = debug_info_symbol(address, NULL);
    if (!symbol || !text_starts_with(symbol, prefix))
        return;
    const char *class = symbol + strlen(prefix);
    text_addf(out, " <vtable for %s>", class + strspn(class, "0123456789"));
}

void frame_view_add_symbol(struct frame_view *view, uint64_t address, struct text *out)
{
    struct region room;
    const struct region *region = frame_view_region(view, address, &room);
    if (!region)
        add_vtable(address, out);
    if (!region || !region->name)
        return;
    text_addf(out, " <%s%s", region->is_freed ? "freed " : "", region->name);
    if (address != region->base)
        text_addf(out, "%+" PRId64, (int64_t)(address - region->base));
    if (region->space == CUEMU_SPACE_SHARED &&
        address_rank(address) != frame_view_cluster_rank(view))
        text_addf(out, " in rank %u", address_rank(address));
    text_add(out, ">");
}

size_t frame_view_add_string(struct frame_view *view, uint64_t address, struct text *out)
{
    size_t length = 0;
    unsigned char letter = 1;
    bool written = true;
    while (length < STRING_LIMIT &&
           read_memory(view, address + length, &letter, &written, 1, NULL) && written) {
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

static void add_pointer_target(void *context, struct text *out, const struct type *pointer,
                               uint64_t address)
{
    frame_view_add_symbol(context, address, out);
    if (pointer->target->is_character && pointer->target->is_signed)
        frame_view_add_string(context, address, out);
}

void frame_view_format_contents(struct frame_view *view, const struct type *type,
                                const struct contents *contents, char format, struct text *out)
{
    struct value_style style = {.format = format,
                                .max_elements = view->debugger->settings.print_elements,
                                .describe_pointer = add_pointer_target,
                                .context = view};
    value_text_format(out, type, contents->bytes, contents->written, &style);
}

bool frame_view_format(struct frame_view *view, const struct value *value, char format,
                       struct text *out, struct error *error)
{
    struct contents contents;
    if (!value_contents(value, &view->environment, &contents, error))
        return false;
    frame_view_format_contents(view, value->type, &contents, format, out);
    contents_free(&contents);
    return true;
}
