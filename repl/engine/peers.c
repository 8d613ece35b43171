/* peers.c - one replay up to the present learns the focused thread's visit, and a second stops each
 * of the others there. */
#include "repl/engine/peers.h"

#include "base/alloc.h"
#include "base/xyz.h"
#include "repl/engine/visit.h"
#include "repl/engine/watch.h"

#include <stdlib.h>

struct peer {
    struct visitor visitor;
    bool is_settled; /* it has been there, or will not come */
};

struct search {
    struct debugger *debugger;
    const struct peers_client *client;
    struct thread_id focus;
    struct peer *peers;
    unsigned peer_count, unsettled;
    size_t outer_frames; /* the callers of the selected frame */

    /* Where the focused thread began its current line in each call, outermost first. A peer that
     * takes another way through the selected line is seen at the last of these that it comes to. */
    struct visit *lines;
    size_t line_count, first_line;
    struct visit target;
    bool is_after_write;
    struct event last_of_focus;

    uint64_t followed; /* the last event; a filter may be asked twice */
    bool is_wanted;
};

static struct peer *follow(struct search *search, const struct event *event)
{
    struct peer *peer = &search->peers[event->who.thread];
    search->followed = event->number;
    if (event->who.block != search->focus.block || peer->is_settled)
        return NULL;
    if (event->site)
        visitor_follow(&peer->visitor, event);
    return peer;
}

static void settle(struct search *search, struct peer *peer)
{
    peer->is_settled = true;
    search->unsettled--;
}

static void look_at(const struct search *search, unsigned thread)
{
    struct frame_view view;
    frame_view_open(&view, search->debugger, (struct thread_id){search->focus.block, thread},
                    SIZE_MAX);
    if (view.frames.count > search->outer_frames) {
        view.frame += view.frames.count - 1 - search->outer_frames;
        search->client->look(search->client->context, &view);
    }
    frame_view_close(&view);
}

/* ---- The first replay ---- */

static void note_line(struct search *search, const struct visit *visit)
{
    const size_t depth = visit_call_count(visit);
    while (search->line_count <= depth)
        *APPEND(search->lines, search->line_count) = (struct visit){0};
    visit_copy(&search->lines[depth], visit);
}

static bool learn(void *context, const struct event *event)
{
    struct search *search = context;
    const struct peer *peer = event->number > search->followed ? follow(search, event) : NULL;
    if (!peer || !event->site || event->who.thread != search->focus.thread)
        return false;
    const struct write_snapshot *write = &search->debugger->write;
    if (search->is_after_write && event->number > write->event.number)
        return false;
    search->last_of_focus = *event;
    visit_copy(&search->target, &peer->visitor.latest);
    if (event->begins_line)
        note_line(search, &peer->visitor.latest);
    return false;
}

/* An invalid access is announced by its finding alone. */
static bool is_at_invalid_access(const struct search *search)
{
    const struct event *now = &search->debugger->timeline.now, *last = &search->last_of_focus;
    return now->kind == EVENT_FINDING && thread_id_equals(now->who, search->focus) &&
           last->kind == EVENT_ACCESS &&
           now->finding->address - last->access.address >= last->access.size;
}

/* A thread also waits where there is no event: at a warp call, or when its turn is over. */
static void find_visit(const struct search *search, unsigned number, struct visit *visit)
{
    const struct thread_id who = {search->focus.block, number};
    const struct thread *thread = timeline_thread(&search->debugger->timeline, who);
    const struct visitor *visitor = &search->peers[number].visitor;
    struct thread_view view = {0};
    if (thread)
        thread_view(thread, &view);
    const bool is_new_arrival = number == search->focus.thread && is_at_invalid_access(search);
    if (!view.site)
        visit->count = 0;
    else if (visitor->has_lines || view.site != visit_site(&visitor->latest) || is_new_arrival)
        visitor_foresee(visitor, view.site, view.calls, visit);
    else
        visit_copy(visit, &visitor->latest);
}

static bool is_line_of(const struct visit *visit, struct place place)
{
    return visit_site(visit) && visit_site(visit)->line == place.line;
}

/* Keeps the lines of the selected frame and of the calls that it has made. */
static void choose_lines(struct search *search, const struct frame_view *focus)
{
    while (search->line_count > visit_call_count(&search->target) + 1)
        visit_free(&search->lines[--search->line_count]);
    search->first_line = search->line_count;
    for (const struct frame *frame = focus->frames.items; frame <= focus->frame; frame++) {
        size_t depth = search->first_line;
        while (depth > 0 && !is_line_of(&search->lines[depth - 1], frame->place))
            depth--;
        if (depth > 0)
            search->first_line = depth - 1;
    }
}

/* Threads that wait where the focused one does are seen as they are now. */
static void settle_present(struct search *search)
{
    struct visit visit = {0};
    for (unsigned i = 0; i < search->peer_count; i++) {
        find_visit(search, i, &visit);
        const bool is_there =
            !search->is_after_write && visit.count && visit_equals(&visit, &search->target);
        if (i == search->focus.thread || is_there) {
            look_at(search, i);
            settle(search, &search->peers[i]);
        }
    }
    visit_free(&visit);
}

/* ---- The second replay ---- */

static bool is_sought(const struct search *search, const struct event *event,
                      const struct visit *visit)
{
    for (size_t i = search->first_line; event->is_step && i < search->line_count; i++)
        if (visit_equals(visit, &search->lines[i]))
            return true;
    return visit_equals(visit, &search->target);
}

static bool has_gone_by(const struct search *search, const struct peer *peer,
                        const struct event *event)
{
    return event->kind == EVENT_EXIT || (event->is_step && peer->visitor.has_lines &&
                                         visit_is_after(&peer->visitor.latest, &search->target));
}

static bool may_look(void *context, const struct event *event)
{
    struct search *search = context;
    if (event->number == search->followed)
        return search->is_wanted || search->debugger->write.is_pending;
    struct peer *peer = follow(search, event);
    search->is_wanted = peer && event->site && is_sought(search, event, &peer->visitor.latest);
    if (peer && !search->is_wanted && has_gone_by(search, peer, event)) {
        settle(search, peer);
        return !search->unsettled || search->debugger->write.is_pending;
    }
    return search->is_wanted || search->debugger->write.is_pending;
}

/* The focused thread is seen after its write, with the locals of before, and so is each peer. */
static void complete_write(struct search *search, const struct event *event)
{
    struct write_snapshot *write = &search->debugger->write;
    if (!write->is_pending || watch_may_precede_store(write, event))
        return;
    write->is_shown = true;
    look_at(search, write->event.who.thread);
    watch_forget(search->debugger);
}

static bool look(void *context, const struct event *event)
{
    struct search *search = context;
    struct peer *peer = &search->peers[event->who.thread];
    complete_write(search, event);
    if (search->is_wanted) {
        const bool has_arrived = visit_equals(&peer->visitor.latest, &search->target);
        look_at(search, event->who.thread);
        if (has_arrived && search->is_after_write)
            watch_take_snapshot(search->debugger);
        if (has_arrived)
            settle(search, peer);
    }
    return search->unsettled > 0 || search->debugger->write.is_pending;
}

static void reset_visitors(struct search *search)
{
    search->followed = 0;
    for (unsigned i = 0; i < search->peer_count; i++) {
        visitor_free(&search->peers[i].visitor);
        search->peers[i].visitor.has_lines = search->debugger->timeline.has_lines;
    }
}

static bool scan(struct search *search)
{
    struct debugger *debugger = search->debugger;
    const struct write_snapshot write = debugger->write;
    debugger->write = (struct write_snapshot){0};
    reset_visitors(search);
    const bool is_complete = timeline_scan(&debugger->timeline, may_look, look, search);
    frames_free(&debugger->write.frames);
    free(debugger->write.stack);
    debugger->write = write;
    return is_complete;
}

void peers_look(const struct frame_view *focus, const struct peers_client *client)
{
    struct debugger *debugger = focus->debugger;
    const unsigned count = xyz_volume(debugger_config(debugger)->block);
    struct search search = {
        .debugger = debugger,
        .client = client,
        .focus = focus->who,
        .peers = alloc_zeroed(count, sizeof(struct peer)),
        .peer_count = count,
        .unsettled = count,
        .outer_frames = focus->frames.count - 1 - (size_t)(focus->frame - focus->frames.items),
        .is_after_write =
            debugger->write.is_shown && thread_id_equals(debugger->write.event.who, focus->who),
    };
    reset_visitors(&search);
    const bool has_learnt = timeline_replay(&debugger->timeline, learn, &search);
    if (!search.is_after_write)
        find_visit(&search, focus->who.thread, &search.target);
    choose_lines(&search, focus);
    settle_present(&search);
    const bool is_complete = !search.unsettled || (has_learnt && scan(&search));
    for (unsigned i = 0; i < count; i++) {
        if (!is_complete && !search.peers[i].is_settled)
            client->give_up(client->context, i);
        visitor_free(&search.peers[i].visitor);
    }
    while (search.line_count > 0)
        visit_free(&search.lines[--search.line_count]);
    visit_free(&search.target);
    free(search.lines);
    free(search.peers);
}
