/* cmd_info.c - the `info` commands about the launch as a whole. */
#include "repl/console/commands.h"

#include "base/xyz.h"
#include "launch/inspect_mbarriers.h"
#include "memory/memory.h"
#include "repl/console/label.h"
#include "repl/console/reply.h"
#include "repl/console/thread_list.h"
#include "repl/engine/frame_view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool show_block_heading(struct debugger *debugger, const char *arguments,
                               struct error *error)
{
    uint64_t block = debugger->focus.block;
    if (!command_takes_nothing(arguments, error) || !debugger_is_running(debugger, error))
        return false;
    struct label name = label_range(block, block, debugger_config(debugger)->grid);
    if (!timeline_thread(&debugger->timeline, debugger->focus))
        return FAIL(error, "block %s is not running; `block %s' goes to it", name.text, name.text);
    reply("Block %s:\n", name.text);
    return true;
}

static bool info_threads(struct console *console, const char *arguments, struct error *error)
{
    struct debugger *debugger = console->debugger;
    if (!show_block_heading(debugger, arguments, error))
        return false;
    thread_list_show(debugger, 0, xyz_volume(debugger_config(debugger)->block));
    return true;
}

static bool info_warps(struct console *console, const char *arguments, struct error *error)
{
    if (!show_block_heading(console->debugger, arguments, error))
        return false;
    thread_list_show_warps(console->debugger);
    return true;
}

static bool info_blocks(struct console *console, const char *arguments, struct error *error)
{
    struct debugger *debugger = console->debugger;
    static const char *const states[] = {
        [BLOCK_PENDING] = "not started", [BLOCK_RESIDENT] = "running", [BLOCK_DONE] = "ended"};
    if (!command_takes_nothing(arguments, error) || !debugger_in_launch(debugger, error))
        return false;
    const struct launch *launch = debugger->timeline.launch;
    struct xyz grid = debugger_config(debugger)->grid;
    uint64_t end = xyz_volume(grid);
    reply("  %-24s%-7s%s\n", "Blocks", "Count", "State");
    for (uint64_t first = 0, next; first < end && !timeline_interrupted; first = next) {
        enum block_state state = launch_block_state(launch, first);
        next = first + 1;
        while (next < end && launch_block_state(launch, next) == state && !timeline_interrupted)
            next++;
        reply("%c %-23s %-6" PRIu64 " %s\n",
              debugger->focus.block - first < next - first ? '*' : ' ',
              label_range(first, next - 1, grid).text, next - first, states[state]);
    }
    return true;
}

static bool info_shared(struct console *console, const char *arguments, struct error *error)
{
    struct debugger *debugger = console->debugger;
    if (!show_block_heading(debugger, arguments, error))
        return false;
    const struct cuemu_kernel *kernel = debugger_config(debugger)->kernel->info;
    struct frame_view view;
    frame_view_open_focus(&view, debugger);
    if (!kernel->shared_count)
        reply("No shared variables.\n");
    for (uint32_t i = 0; i < kernel->shared_count; i++) {
        const struct cuemu_variable *variable = kernel->shared[i];
        struct value value = names_variable_value(&view, variable, type_of_variable(variable));
        struct text text = {0};
        if (!frame_view_format(&view, &value, 0, &text, NULL))
            text_add(&text, "<unreadable>");
        uint64_t size = variable->size ? variable->size : debugger_config(debugger)->shared_bytes;
        reply("%s (%" PRIu64 " bytes%s) = %s\n", type_declaration(value.type, variable->name), size,
              variable->size ? "" : ", dynamic", text_string(&text));
        text_free(&text);
    }
    frame_view_close(&view);
    return true;
}

static bool info_mbarriers(struct console *console, const char *arguments, struct error *error)
{
    struct debugger *debugger = console->debugger;
    if (!show_block_heading(debugger, arguments, error))
        return false;
    size_t count;
    struct mbarrier_view *views =
        mbarrier_views(timeline_thread(&debugger->timeline, debugger->focus), &count);
    if (!count)
        reply("No mbarriers.\n");
    for (const struct mbarrier_view *view = views; count--; view++) {
        reply("%s: phase %u has %u of %u arrivals", view->name, view->phase, view->arrivals,
              view->count);
        if (view->bytes_arrived || view->bytes_expected)
            reply(" and %" PRId64 " of %" PRId64 " bytes", view->bytes_arrived,
                  view->bytes_expected);
        if (view->waiters)
            reply("; %u waiting", view->waiters);
        reply("\n");
        free(view->name);
    }
    free(views);
    return true;
}

static void show_region(const struct region *region)
{
    static const char *const kinds[] = {
        [REGION_MANAGED] = "managed",       [REGION_PINNED] = "pinned",
        [REGION_REGISTERED] = "registered", [REGION_HEAP] = "heap",
        [REGION_VARIABLE] = NULL,
    };
    uint64_t written = region_count_written(region, 0, region->size);
    reply("0x%-14" PRIx64 "%-11" PRIu64 "%-11" PRIu64 "%-11s", region->base, region->size, written,
          kinds[region->kind] ? kinds[region->kind] : finding_space_name(region->space));
    if (region->name)
        reply("%s", region->name);
    if (region->allocated.file && region->kind != REGION_VARIABLE)
        reply("%sallocated at %s", region->name ? ", " : "", label_place(region->allocated));
    reply("\n");
}

static bool info_memory(struct console *console, const char *arguments, struct error *error)
{
    struct debugger *debugger = console->debugger;
    if (!command_takes_nothing(arguments, error))
        return false;
    struct memory *memory = debugger->session->device->memory;
    const struct cuemu_unit *unit =
        debugger->timeline.launch ? debugger_config(debugger)->kernel->unit : NULL;
    /* A variable is listed from its first use on, which this makes now. */
    for (uint32_t i = 0; unit && i < unit->variable_count; i++)
        if (module_variable_is_global(&unit->variables[i]))
            memory_variable(memory, &unit->variables[i]);
    reply("%-16s%-11s%-11s%-11s%s\n", "Address", "Bytes", "Written", "Space", "What");
    for (const struct region *region = memory_first(memory); region && !timeline_interrupted;
         region = region->next)
        if (region->host)
            show_region(region);
    return true;
}

static bool info_findings(struct console *console, const char *arguments, struct error *error)
{
    if (!command_takes_nothing(arguments, error))
        return false;
    const struct launch *launch = console->debugger->timeline.launch;
    const struct finding_list *lists[] = {&console->debugger->session->device->findings,
                                          launch ? launch_findings(launch) : NULL};
    size_t shown = 0;
    for (size_t i = 0; i < 2 && lists[i]; i++)
        for (size_t j = 0; j < lists[i]->count; j++, shown++)
            reply_finding(lists[i]->items[j]);
    if (!shown)
        reply("No findings so far.\n");
    return true;
}

static bool info_launch(struct console *console, const char *arguments, struct error *error)
{
    struct debugger *debugger = console->debugger;
    if (!command_takes_nothing(arguments, error) || !debugger_in_launch(debugger, error))
        return false;
    const struct launch_config *config = debugger_config(debugger);
    const struct device_options *options = &debugger->session->device->options;
    reply("Launch %" PRIu64 ": %s", debugger->launch_number, type_kernel_signature(config->kernel));
    if (config->place.file)
        reply(", at %s", label_place(config->place));
    reply("\nGrid %s, block %s, %" PRIu64
          " bytes of dynamic shared memory, capability %s, seed %" PRIu64 "\n",
          label_xyz(config->grid).text, label_xyz(config->block).text, config->shared_bytes,
          options->capability->name, options->seed);
    if (config->cluster.x)
        reply("Clusters of %s blocks\n", label_xyz(config->cluster).text);
    return true;
}

const struct command info_table[] = {
    {"locals", .handler = command_info_locals, .help = "The selected frame's local variables."},
    {"args", .handler = command_info_args, .help = "The selected frame's arguments."},
    {"threads", " th lanes ", info_threads, .help = "Where the focused block's threads are."},
    {"warps", " w ", info_warps, .help = "The same, by warp and lane."},
    {"blocks", .handler = info_blocks,
     .help = "Which blocks have ended, are running or are to come."},
    {"shared", .handler = info_shared, .help = "The focused block's shared variables."},
    {"mbarriers", .handler = info_mbarriers, .help = "The phases and counts of its mbarriers."},
    {"memory", " m ", info_memory, .help = "Every allocation and variable on the device."},
    {"breakpoints", " b watchpoints ", command_info_breakpoints,
     .help = "Breakpoints and watchpoints."},
    {"findings", .handler = info_findings, .help = "What has been found so far."},
    {"launch", " kernels ", info_launch, .help = "The kernel and its launch."},
    {"display", .handler = command_info_display,
     .help = "The expressions that are shown at each stop."},
    {0},
};

bool command_info(struct console *console, const char *arguments, struct error *error)
{
    command_accept(&arguments, "cuda");
    if (!*arguments)
        return command_help(console, "info", error);
    const struct command *command = command_find(info_table, "info ", &arguments, error);
    return command && command->handler(console, arguments, error);
}
