#include "repl/console/thread_list.h"

#include "base/xyz.h"
#include "repl/console/label.h"
#include "repl/console/reply.h"
#include "repl/engine/frame_view.h"

#include <string.h>

/* What threads must share to be folded into one row. */
struct thread_status {
    struct label state;
    struct place place;
};

static struct thread_status status_of(struct debugger *debugger, unsigned thread)
{
    static const char *const states[] = {
        [THREAD_NEW] = "not started",
        [THREAD_READY] = "ready",
        [THREAD_AT_BARRIER] = "at barrier",
        [THREAD_AT_NAMED_BARRIER] = "at barrier",
        [THREAD_AT_MBARRIER] = "at mbarrier",
        [THREAD_AT_CLUSTER_BARRIER] = "at cluster sync",
        [THREAD_AT_WARP_CALL] = "at warp call",
        [THREAD_AT_TILE_BARRIER] = "at tile barrier",
        [THREAD_AT_GRID_BARRIER] = "at grid barrier",
        [THREAD_EXITED] = "exited",
    };
    struct frame_view view;
    const struct thread_id who = {debugger->focus.block, thread};
    enum thread_state state = timeline_thread_state(&debugger->timeline, who);
    frame_view_open(&view, debugger, who, 1);
    if (view.frame && state == THREAD_EXITED)
        state = THREAD_READY;
    struct thread_status found = {0};
    struct thread_view waiter = {0};
    if (state == THREAD_AT_NAMED_BARRIER)
        thread_view(view.thread, &waiter);
    snprintf(found.state.text, sizeof found.state.text, waiter.barrier ? "%s %u" : "%s",
             states[state], waiter.barrier);
    if (view.frame)
        found.place = view.frame->place;
    frame_view_close(&view);
    return found;
}

static bool same_status(struct thread_status a, struct thread_status b)
{
    return strcmp(a.state.text, b.state.text) == 0 && a.place.line == b.place.line &&
           a.place.function == b.place.function;
}

/* How many threads from `first` on, short of `end`, are where that one is. */
static unsigned count_alike(struct debugger *debugger, unsigned first, unsigned end)
{
    struct thread_status where = status_of(debugger, first);
    unsigned next = first + 1;
    while (next < end && same_status(where, status_of(debugger, next)))
        next++;
    return next - first;
}

static char focus_mark(const struct debugger *debugger, unsigned first, unsigned count)
{
    return debugger->focus.thread - first < count ? '*' : ' ';
}

static void show_status(struct thread_status where)
{
    if (where.place.file)
        reply("%-16s%s at %s\n", where.state.text,
              where.place.function ? where.place.function : "??", label_place(where.place));
    else
        reply("%s\n", where.state.text);
}

void thread_list_show(struct debugger *debugger, unsigned first, unsigned count)
{
    struct xyz size = debugger_config(debugger)->block;
    reply("  %-24s%-7s%-16s%s\n", "Threads", "Count", "State", "Place");
    for (unsigned at = first, alike; at < first + count; at += alike) {
        alike = count_alike(debugger, at, first + count);
        reply("%c %-24s%-7u", focus_mark(debugger, at, alike),
              label_range(at, at + alike - 1, size).text, alike);
        show_status(status_of(debugger, at));
    }
}

static struct label label_numbers(unsigned first, unsigned last)
{
    struct label label;
    snprintf(label.text, sizeof label.text, first == last ? "%u" : "%u-%u", first, last);
    return label;
}

void thread_list_show_warps(struct debugger *debugger)
{
    unsigned end = xyz_volume(debugger_config(debugger)->block);
    reply("  %-8s%-8s%-16s%s\n", "Warps", "Lanes", "State", "Place");
    for (unsigned at = 0, alike; at < end; at += alike) {
        unsigned lane = at % WARP_SIZE;
        alike = count_alike(debugger, at, end);
        if (lane + alike > WARP_SIZE)
            alike = lane ? WARP_SIZE - lane : alike / WARP_SIZE * WARP_SIZE;
        unsigned last = at + alike - 1;
        reply("%c %-8s%-8s", focus_mark(debugger, at, alike),
              label_numbers(at / WARP_SIZE, last / WARP_SIZE).text,
              label_numbers(lane, last % WARP_SIZE).text);
        show_status(status_of(debugger, at));
    }
}
