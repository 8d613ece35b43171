#include "repl/console/show_stop.h"

#include "repl/console/label.h"
#include "repl/console/reply.h"
#include "repl/console/show.h"
#include "repl/console/thread_list.h"

#include <inttypes.h>

static void show_details(struct debugger *debugger, const struct stop *stop)
{
    static const char *const details[] = {
        [DETAIL_BLOCK_AT_BARRIER] = "The block has gathered at a barrier.",
        [DETAIL_BLOCK_ENDED] = "The block has ended without another barrier.",
        [DETAIL_RAN_TO_THREAD] = "That block had not started; ran on to the thread's start.",
        [DETAIL_REPLAYED_TO_THREAD] =
            "That block had ended; replayed the launch up to the thread's start.",
        [DETAIL_THREAD_NEVER_STARTED] = "The launch ended before that thread started.",
        [DETAIL_START_OF_LAUNCH] = "No more reverse-execution history.",
        [DETAIL_START_OF_THREAD] = "No more reverse-execution history in this thread.",
        [DETAIL_EARLIER_ACCESS] =
            "Before the earlier of the race's two accesses; `other' goes to the later.",
        [DETAIL_LATER_ACCESS] =
            "Before the later of the race's two accesses; `other' goes to the earlier.",
    };
    if (stop->detail != DETAIL_NONE)
        reply("%s\n", details[stop->detail]);
    if (stop->passed_findings)
        reply("Passed %zu finding%s on the way: see `info findings'.\n", stop->passed_findings,
              text_plural(stop->passed_findings));
    if (stop->stepped_count)
        thread_list_show(debugger, stop->first_stepped, stop->stepped_count);
}

static void advise_rebuild(struct console *console)
{
    const struct debugger *debugger = console->debugger;
    if (debugger->timeline.has_lines || console->has_advised_rebuild)
        return;
    console->has_advised_rebuild = true;
    if (debugger_config(debugger)->kernel->module->is_plain)
        reply(
            "This library was built without the plugin, so a thread stops only at its start and at "
            "barriers.\nFor every line, and for watchpoints, build it with `cuemu cc'.\n");
    else
        reply("This kernel is optimized, so a thread stops only at memory accesses and barriers,\n"
              "and an argument that it changes may show the value that it was launched with.\n"
              "For every line and every local, build it with `cuemu cc' and no -O flag.\n");
}

static void show_watch_hit(const struct hit *hit)
{
    reply("%s %u: %s%s%s\n", label_breakpoint_kind(hit->kind, hit->is_temporary), hit->number,
          hit->expression, *hit->element ? ", at " : "", hit->element);
    if (hit->old_value)
        reply("Old value = %s\nNew value = %s\n", hit->old_value, hit->value);
    else
        reply("Value = %s\n", hit->value);
}

/* Every watchpoint, and then the first breakpoint, whose line the frame's heading completes. */
static void show_hits(const struct stop *stop)
{
    const struct hit *first = NULL;
    for (size_t i = 0; i < stop->hit_count; i++) {
        if (stop->hits[i].expression)
            show_watch_hit(&stop->hits[i]);
        else if (!first)
            first = &stop->hits[i];
    }
    if (first)
        reply("%s %u, ", label_breakpoint_kind(first->kind, first->is_temporary), first->number);
}

static void show_thread_stop(struct console *console, const struct stop *stop)
{
    if (stop->kind == STOPPED_AT_GOAL)
        show_focus_change(console);
    advise_rebuild(console);
    if (stop->kind == STOPPED_BY_INTERRUPT) {
        console->has_shown_interrupt = true;
        reply("\nInterrupted.\n");
    }
    if (stop->finding)
        reply_finding(stop->finding);
    if (stop->has_other_access)
        reply("`other' goes to the other access.\n");
    show_focus_change(console);
    show_hits(stop);
    if (stop->kind == STOPPED_BLOCKED && stop->position.depth)
        reply("The thread waits for others; move one of them, or `set scheduler-locking off'.\n");
    const bool is_step = stop->kind == STOPPED_AT_GOAL || stop->kind == STOPPED_BLOCKED;
    show_place(console, !is_step || !stop->is_same_call);
    show_displays(console, 0);
}

static void show_launch_end(struct console *console)
{
    const struct debugger *debugger = console->debugger;
    const size_t count = launch_findings(debugger->timeline.launch)->count;
    advise_rebuild(console);
    reply("[Launch %" PRIu64 " of %s has ended, with ", debugger->launch_number,
          debugger_config(debugger)->kernel->info->name);
    if (count)
        reply("%zu finding%s]\n", count, text_plural(count));
    else
        reply("no findings]\n");
    console->has_shown_focus = false;
}

static void show_host_finding(struct console *console, const struct finding *finding)
{
    reply("[Stopped in host code by the finding %s, at %s]\n", finding_kind_name(finding->kind),
          label_place(finding->place));
    reply_source(finding->place, finding->place.line, finding->place.line, NULL);
    console->listed = finding->place;
    console->listed_first = 0;
}

static void show_returned(struct debugger *debugger, const struct stop *stop)
{
    const struct value value = {.type = stop->returned_type,
                                .home = VALUE_HELD,
                                .held = stop->returned.bytes,
                                .held_written = stop->returned.written};
    struct contents copy;
    if (!value_contents(&value, NULL, &copy, NULL))
        return;
    reply("Value returned is ");
    show_value(debugger, value.type, copy, 0);
}

bool show_stop(struct console *console, const struct stop *stop)
{
    if (!stop)
        return false;
    show_details(console->debugger, stop);
    switch (stop->kind) {
    case STOPPED_BEFORE_START:
    case STOPPED_NOWHERE:
        break;
    case STOPPED_AT_HOST_FINDING:
        show_host_finding(console, stop->finding);
        break;
    case STOPPED_AT_PROGRAM_EXIT:
        reply(stop->exit_status ? "[The program exited with code %d]\n"
                                : "[The program exited normally]\n",
              stop->exit_status);
        break;
    case STOPPED_AT_END:
        show_launch_end(console);
        break;
    default:
        show_thread_stop(console, stop);
    }
    if (stop->returned_type)
        show_returned(console->debugger, stop);
    return true;
}
