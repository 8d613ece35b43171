/* cmd_info.c - the `info` commands about the launch as a whole. */
#include "repl/console/commands.h"

#include "base/xyz.h"
#include "memory/memory.h"
#include "repl/console/show.h"

#include <inttypes.h>
#include <string.h>

/* What threads must share to be folded into one row. */
struct whereabouts {
    const char *state;
    struct place place;
};

static struct whereabouts whereabouts_of(struct debugger *debugger, unsigned thread)
{
    static const char *const states[] = {
        [THREAD_NEW] = "not started",
        [THREAD_READY] = "ready",
        [THREAD_AT_BARRIER] = "at barrier",
        [THREAD_AT_WARP_CALL] = "at warp call",
        [THREAD_AT_TILE_BARRIER] = "at tile barrier",
        [THREAD_AT_GRID_BARRIER] = "at grid barrier",
        [THREAD_EXITED] = "exited",
    };
    struct viewpoint viewpoint;
    struct thread_view view = {.state = THREAD_EXITED};
    viewpoint_open(&viewpoint, debugger, (struct thread_id){debugger->focus.block, thread}, 1);
    if (viewpoint.thread)
        thread_view(viewpoint.thread, &view);
    if (viewpoint.frame && view.state == THREAD_EXITED)
        view.state = THREAD_READY;
    struct whereabouts found = {states[view.state], {0}};
    if (viewpoint.frame)
        found.place = viewpoint.frame->place;
    viewpoint_close(&viewpoint);
    return found;
}

static bool same_whereabouts(struct whereabouts a, struct whereabouts b)
{
    return a.state == b.state && a.place.line == b.place.line &&
           a.place.function == b.place.function;
}

/* How many threads from `first` on, short of `end`, are where that one is. */
static unsigned count_alike(struct debugger *debugger, unsigned first, unsigned end)
{
    struct whereabouts where = whereabouts_of(debugger, first);
    unsigned next = first + 1;
    while (next < end && same_whereabouts(where, whereabouts_of(debugger, next)))
        next++;
    return next - first;
}

static char focus_mark(const struct debugger *debugger, unsigned first, unsigned count)
{
    return debugger->focus.thread - first < count ? '*' : ' ';
}

static void show_whereabouts(struct whereabouts where)
{
    if (where.place.file)
        say("%-16s%s at %s\n", where.state, where.place.function ? where.place.function : "??",
            name_place(where.place));
    else
        say("%s\n", where.state);
}

void command_list_threads(struct debugger *debugger, unsigned first, unsigned count)
{
    struct xyz size = debugger_config(debugger)->block;
    say("  %-24s%-7s%-16s%s\n", "Threads", "Count", "State", "Place");
    for (unsigned at = first, alike; at < first + count; at += alike) {
        alike = count_alike(debugger, at, first + count);
        say("%c %-24s%-7u", focus_mark(debugger, at, alike),
            name_range(at, at + alike - 1, size).text, alike);
        show_whereabouts(whereabouts_of(debugger, at));
    }
}

static bool show_block_heading(struct debugger *debugger, const char *arguments,
                               struct error *error)
{
    uint64_t block = debugger->focus.block;
    if (!command_takes_nothing(arguments, error) || !debugger_is_running(debugger, error))
        return false;
    struct label name = name_range(block, block, debugger_config(debugger)->grid);
    if (!timeline_thread(&debugger->timeline, debugger->focus))
        return FAIL(error, "block %s is not running; `block %s' goes to it", name.text, name.text);
    say("Block %s:\n", name.text);
    return true;
}

static bool info_threads(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!show_block_heading(debugger, arguments, error))
        return false;
    command_list_threads(debugger, 0, xyz_volume(debugger_config(debugger)->block));
    return true;
}

static struct label name_numbers(unsigned first, unsigned last)
{
    struct label label;
    snprintf(label.text, sizeof label.text, first == last ? "%u" : "%u-%u", first, last);
    return label;
}

static bool info_warps(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!show_block_heading(debugger, arguments, error))
        return false;
    unsigned end = xyz_volume(debugger_config(debugger)->block);
    say("  %-8s%-8s%-16s%s\n", "Warps", "Lanes", "State", "Place");
    for (unsigned at = 0, alike; at < end; at += alike) {
        unsigned lane = at % WARP_SIZE;
        alike = count_alike(debugger, at, end);
        if (lane + alike > WARP_SIZE)
            alike = lane ? WARP_SIZE - lane : alike / WARP_SIZE * WARP_SIZE;
        unsigned last = at + alike - 1;
        say("%c %-8s%-8s", focus_mark(debugger, at, alike),
            name_numbers(at / WARP_SIZE, last / WARP_SIZE).text,
            name_numbers(lane, last % WARP_SIZE).text);
        show_whereabouts(whereabouts_of(debugger, at));
    }
    return true;
}

static bool info_blocks(struct debugger *debugger, const char *arguments, struct error *error)
{
    static const char *const states[] = {
        [BLOCK_PENDING] = "not started", [BLOCK_RESIDENT] = "running", [BLOCK_DONE] = "ended"};
    if (!command_takes_nothing(arguments, error) || !debugger_in_launch(debugger, error))
        return false;
    const struct launch *launch = debugger->timeline.launch;
    struct xyz grid = debugger_config(debugger)->grid;
    uint64_t end = xyz_volume(grid);
    say("  %-24s%-7s%s\n", "Blocks", "Count", "State");
    for (uint64_t first = 0, next; first < end && !timeline_interrupted; first = next) {
        enum block_state state = launch_block_state(launch, first);
        next = first + 1;
        while (next < end && launch_block_state(launch, next) == state && !timeline_interrupted)
            next++;
        say("%c %-23s %-6" PRIu64 " %s\n", debugger->focus.block - first < next - first ? '*' : ' ',
            name_range(first, next - 1, grid).text, next - first, states[state]);
    }
    return true;
}

static bool info_shared(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!show_block_heading(debugger, arguments, error))
        return false;
    const struct cuemu_kernel *kernel = debugger_config(debugger)->kernel->info;
    struct viewpoint viewpoint;
    viewpoint_open_focus(&viewpoint, debugger);
    if (!kernel->shared_count)
        say("No shared variables.\n");
    for (uint32_t i = 0; i < kernel->shared_count; i++) {
        const struct cuemu_variable *variable = kernel->shared[i];
        struct value value = names_variable_value(&viewpoint, variable, type_of_variable(variable));
        struct text text = {0};
        if (!viewpoint_format(&viewpoint, &value, 0, &text, NULL))
            text_add(&text, "<unreadable>");
        uint64_t size = variable->size ? variable->size : debugger_config(debugger)->shared_bytes;
        say("%s (%" PRIu64 " bytes%s) = %s\n", type_declaration(value.type, variable->name), size,
            variable->size ? "" : ", dynamic", text_string(&text));
        text_free(&text);
    }
    viewpoint_close(&viewpoint);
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
    say("0x%-14" PRIx64 "%-11" PRIu64 "%-11" PRIu64 "%-11s", region->base, region->size, written,
        kinds[region->kind] ? kinds[region->kind] : finding_space_name(region->space));
    if (region->name)
        say("%s", region->name);
    if (region->allocated.file && region->kind != REGION_VARIABLE)
        say("%sallocated at %s", region->name ? ", " : "", name_place(region->allocated));
    say("\n");
}

static bool info_memory(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!command_takes_nothing(arguments, error))
        return false;
    struct memory *memory = debugger->session->device->memory;
    const struct cuemu_unit *unit =
        debugger->timeline.launch ? debugger_config(debugger)->kernel->unit : NULL;
    /* A variable is listed from its first use on, which this makes now. */
    for (uint32_t i = 0; unit && i < unit->variable_count; i++)
        if (unit->variables[i].storage <= CUEMU_STORAGE_MANAGED)
            memory_variable(memory, &unit->variables[i]);
    say("%-16s%-11s%-11s%-11s%s\n", "Address", "Bytes", "Written", "Space", "What");
    for (const struct region *region = memory_first(memory); region && !timeline_interrupted;
         region = region->next)
        if (region->host)
            show_region(region);
    return true;
}

static bool info_findings(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!command_takes_nothing(arguments, error))
        return false;
    const struct launch *launch = debugger->timeline.launch;
    const struct finding_list *lists[] = {&debugger->session->device->findings,
                                          launch ? launch_findings(launch) : NULL};
    size_t shown = 0;
    for (size_t i = 0; i < 2 && lists[i]; i++)
        for (size_t j = 0; j < lists[i]->count; j++, shown++)
            say_finding(lists[i]->items[j]);
    if (!shown)
        say("No findings so far.\n");
    return true;
}

static bool info_launch(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!command_takes_nothing(arguments, error) || !debugger_in_launch(debugger, error))
        return false;
    const struct launch_config *config = debugger_config(debugger);
    const struct device_options *options = &debugger->session->device->options;
    say("Launch %" PRIu64 ": %s", debugger->launch_number, type_kernel_signature(config->kernel));
    if (config->place.file)
        say(", at %s", name_place(config->place));
    say("\nGrid %s, block %s, %" PRIu64
        " bytes of dynamic shared memory, capability %s, seed %" PRIu64 "\n",
        name_xyz(config->grid).text, name_xyz(config->block).text, config->shared_bytes,
        options->capability->name, options->seed);
    return true;
}

const struct command info_table[] = {
    {"locals", .handler = info_locals, .help = "The selected frame's local variables."},
    {"args", .handler = info_args, .help = "The selected frame's arguments."},
    {"threads", " th lanes ", info_threads, .help = "Where the focused block's threads are."},
    {"warps", " w ", info_warps, .help = "The same, by warp and lane."},
    {"blocks", .handler = info_blocks,
     .help = "Which blocks have ended, are running or are to come."},
    {"shared", .handler = info_shared, .help = "The focused block's shared variables."},
    {"memory", .handler = info_memory, .help = "Every allocation and variable on the device."},
    {"breakpoints", " b watchpoints ", info_breakpoints, .help = "Breakpoints and watchpoints."},
    {"findings", .handler = info_findings, .help = "What has been found so far."},
    {"launch", " kernels ", info_launch, .help = "The kernel and its launch."},
    {"display", .handler = info_display, .help = "The expressions that are shown at each stop."},
    {0},
};

bool command_info(struct debugger *debugger, const char *arguments, struct error *error)
{
    command_accept(&arguments, "cuda");
    if (!*arguments)
        return command_help(debugger, "info", error);
    const struct command *command = command_find(info_table, "info ", &arguments, error);
    return command && command->handler(debugger, arguments, error);
}
