/* cmd_who.c - the command that names the thread and line that last wrote a location. */
#include "repl/console/commands.h"

#include "memory/memory.h"
#include "repl/console/show.h"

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

static struct origin origin_of(const struct viewpoint *viewpoint, uint64_t address, bool written)
{
    struct origin origin = {.kind = written ? ORIGIN_EARLIER : ORIGIN_NOBODY};
    if (written && launch_last_writer(viewpoint->debugger->timeline.launch, viewpoint->thread,
                                      address, &origin.writer))
        origin.kind = ORIGIN_THREAD;
    return origin;
}

static void show_origin(const struct origin *origin, bool with_source)
{
    const struct writer *writer = &origin->writer;
    if (origin->kind == ORIGIN_NOBODY) {
        say("never written\n");
    } else if (origin->kind == ORIGIN_EARLIER) {
        say("not written by any thread of this launch\n");
    } else {
        say("last written by block %s, thread %s at %s\n", name_xyz(writer->block).text,
            name_xyz(writer->thread).text, name_place(writer->place));
        if (with_source)
            say_source(writer->place, writer->place.line, writer->place.line, NULL);
    }
}

static void show_part(const struct type *type, uint64_t first, uint64_t end)
{
    uint64_t unit = type->kind == TYPE_ARRAY ? type->target->size : 0;
    if (!unit || first % unit || end % unit)
        say("bytes %" PRIu64 "..%" PRIu64 ": ", first, end - 1);
    else if (end - first == unit)
        say("[%" PRIu64 "]: ", first / unit);
    else
        say("[%" PRIu64 "..%" PRIu64 "]: ", first / unit, end / unit - 1);
}

static void show_origins(const struct viewpoint *viewpoint, const char *text,
                         const struct value *value, const bool *written)
{
    uint64_t size = value->type->size, first = 0;
    for (unsigned shown = 0; first < size && shown < MAX_WRITERS_SHOWN; shown++) {
        struct origin origin = origin_of(viewpoint, value->address + first, written[first]);
        uint64_t end = first + 1;
        for (; end < size; end++) {
            struct origin next = origin_of(viewpoint, value->address + end, written[end]);
            if (!same_origin(&origin, &next))
                break;
        }
        bool is_whole = end - first == size;
        if (is_whole)
            say("%s was ", text);
        else
            show_part(value->type, first, end);
        show_origin(&origin, is_whole);
        first = end;
    }
    if (first < size)
        say("... and %" PRIu64 " more bytes\n", size - first);
}

static bool check_tracked(const struct viewpoint *viewpoint, const char *text,
                          const struct value *value, struct error *error)
{
    struct region room;
    const struct region *region =
        value->home == VALUE_IN_MEMORY ? viewpoint_region(viewpoint, value->address, &room) : NULL;
    if (debugger_config(viewpoint->debugger)->kernel->module->is_plain)
        return FAIL(error, "writers are known only in a library that was built by `cuemu cc'");
    return (region && region->space != CUEMU_SPACE_LOCAL) ||
           FAIL(error, "'%s' is not in global or shared memory", text);
}

bool command_who(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!debugger_in_launch(debugger, error))
        return false;
    struct viewpoint viewpoint;
    struct value value;
    struct contents contents = {0};
    viewpoint_open_focus(&viewpoint, debugger);
    bool known = viewpoint_evaluate(&viewpoint, arguments, &value, error) &&
                 check_tracked(&viewpoint, arguments, &value, error) &&
                 value_contents(&value, &viewpoint.environment, &contents, error);
    if (known)
        show_origins(&viewpoint, arguments, &value, contents.written);
    contents_free(&contents);
    viewpoint_close(&viewpoint);
    return known;
}
