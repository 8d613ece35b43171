/* cmd_who.c - the command that names the thread and line that last wrote a location. */
#include "repl/console/commands.h"

#include "memory/memory.h"
#include "repl/console/label.h"
#include "repl/console/reply.h"
#include "repl/engine/frame_view.h"

#include <inttypes.h>

enum { MAX_WRITERS_SHOWN = 64 };

struct origin {
    enum { ORIGIN_NOBODY, ORIGIN_EARLIER, ORIGIN_THREAD } kind;
    struct writer writer;
};

static bool same_xyz(struct xyz a, struct xyz b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool same_origin(const struct origin *a, const struct origin *b)
{
    return a->kind == b->kind &&
           (a->kind != ORIGIN_THREAD || (same_xyz(a->writer.block, b->writer.block) &&
                                         same_xyz(a->writer.thread, b->writer.thread) &&
                                         a->writer.place.line == b->writer.place.line));
}

static struct origin origin_of(const struct frame_view *view, uint64_t address, bool written)
{
    struct origin origin = {.kind = written ? ORIGIN_EARLIER : ORIGIN_NOBODY};
    if (written &&
        launch_last_writer(view->debugger->timeline.launch, view->thread, address, &origin.writer))
        origin.kind = ORIGIN_THREAD;
    return origin;
}

static void show_origin(const struct origin *origin, bool with_source)
{
    const struct writer *writer = &origin->writer;
    if (origin->kind == ORIGIN_NOBODY) {
        reply("never written\n");
    } else if (origin->kind == ORIGIN_EARLIER) {
        reply("not written by any thread of this launch\n");
    } else {
        reply("last written by block %s, thread %s at %s\n", label_xyz(writer->block).text,
              label_xyz(writer->thread).text, label_place(writer->place));
        if (with_source)
            reply_source(writer->place, writer->place.line, writer->place.line, NULL);
    }
}

static void show_part(const struct type *type, uint64_t first, uint64_t end)
{
    uint64_t unit = type->kind == TYPE_ARRAY ? type->target->size : 0;
    if (!unit || first % unit || end % unit)
        reply("bytes %" PRIu64 "..%" PRIu64 ": ", first, end - 1);
    else if (end - first == unit)
        reply("[%" PRIu64 "]: ", first / unit);
    else
        reply("[%" PRIu64 "..%" PRIu64 "]: ", first / unit, end / unit - 1);
}

static void show_origins(const struct frame_view *view, const char *text, const struct value *value,
                         const bool *written)
{
    uint64_t size = value->type->size, first = 0;
    for (unsigned shown = 0; first < size && shown < MAX_WRITERS_SHOWN; shown++) {
        struct origin origin = origin_of(view, value->address + first, written[first]);
        uint64_t end = first + 1;
        for (; end < size; end++) {
            struct origin next = origin_of(view, value->address + end, written[end]);
            if (!same_origin(&origin, &next))
                break;
        }
        bool is_whole = end - first == size;
        if (is_whole)
            reply("%s was ", text);
        else
            show_part(value->type, first, end);
        show_origin(&origin, is_whole);
        first = end;
    }
    if (first < size)
        reply("... and %" PRIu64 " more bytes\n", size - first);
}

static bool check_tracked(const struct frame_view *view, const char *text,
                          const struct value *value, struct error *error)
{
    struct region room;
    const struct region *region =
        value->home == VALUE_IN_MEMORY ? frame_view_region(view, value->address, &room) : NULL;
    if (debugger_config(view->debugger)->kernel->module->is_plain)
        return FAIL(error, "writers are known only in a library that was built by `cuemu cc'");
    return (region && region->space != CUEMU_SPACE_LOCAL) ||
           FAIL(error, "'%s' is not in global or shared memory", text);
}

bool command_who(struct console *console, const char *arguments, struct error *error)
{
    if (!debugger_in_launch(console->debugger, error))
        return false;
    struct frame_view view;
    struct value value;
    struct contents contents = {0};
    frame_view_open_focus(&view, console->debugger);
    bool known = frame_view_evaluate(&view, arguments, &value, error) &&
                 check_tracked(&view, arguments, &value, error) &&
                 value_contents(&value, &view.environment, &contents, error);
    if (known)
        show_origins(&view, arguments, &value, contents.written);
    contents_free(&contents);
    frame_view_close(&view);
    return known;
}
