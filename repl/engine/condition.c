#include "repl/engine/condition.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "repl/engine/frame_view.h"
#include "repl/engine/sites.h"
#include "repl/expr/syntax.h"
#include "symbols/debug_info.h"
#include "symbols/die.h"
#include "symbols/lines.h"

#include <stdlib.h>
#include <string.h>

struct check {
    struct expr *condition;
    struct frame_view view;
    struct map lines; /* a site for each line at which the condition is tested */
    bool was_tried;
    size_t most_found, found; /* names; the place that knows the most explains the failure */
    struct error *error;
};

static bool is_declared_in(const struct module *module, const char *name)
{
    for (size_t i = 0; i < module->kernel_count; i++) {
        const struct cuemu_kernel *kernel = module->kernels[i].info;
        for (uint32_t k = 0; k < kernel->parameter_count; k++)
            if (kernel->parameters[k].name && strcmp(kernel->parameters[k].name, name) == 0)
                return true;
        for (uint32_t k = 0; k < kernel->shared_count; k++)
            if (cxx_name_ends_in(kernel->shared[k]->name, name))
                return true;
    }
    return false;
}

/* What is in sight of every call depends on the kernel that makes it, so its type is unknown. */
static bool may_come_in_sight(const struct debugger *debugger, const char *name)
{
    size_t count;
    const struct module *const *modules = debugger_modules(debugger, &count);
    for (size_t i = 0; i < count; i++)
        if (is_declared_in(modules[i], name))
            return true;
    return name[0] == '$';
}

static bool look_up(void *context, const char *name, struct binding *binding, struct value *value,
                    struct error *error)
{
    struct check *check = context;
    const struct type *type = names_type_in_frame(&check->view, name);
    (void)binding;
    if (!type && !may_come_in_sight(check->view.debugger, name))
        return FAIL(error, "no symbol \"%s\" where the condition would be tested", name);
    check->found++;
    *value = value_at(type ? type : basic_types()->int32, 0);
    return true;
}

static const struct type *find_type(void *context, const char *name)
{
    return names_find_type(&((struct check *)context)->view, name);
}

static bool read_nothing(void *context, uint64_t address, void *to, bool *written, size_t size,
                         struct error *error)
{
    (void)context, (void)address, (void)error;
    memset(to, 0, size);
    memset(written, false, size);
    return true;
}

static uint64_t line_key(const char *file, unsigned line)
{
    return hash_string(line, basename(file));
}

static bool holds_at(struct check *check, uintptr_t pc)
{
    size_t count;
    const struct scope *scope = scopes_at(pc, &count);
    if (!count)
        return false;
    struct frame frame = {.place = scope->place, .scope = scope};
    struct environment environment = {check, look_up, find_type, read_nothing, NULL, NULL};
    struct error reason;
    check->view.frame = &frame;
    check->found = 0;
    bool holds = expr_check_names(check->condition, &environment, &reason);
    check->view.frame = NULL;
    if (!holds && (!check->was_tried || check->found > check->most_found)) {
        error_set(check->error, "%s", reason.message);
        check->most_found = check->found;
    }
    check->was_tried = true;
    return holds;
}

static bool holds_in_unit(struct check *check, Dwarf_Die *unit, uintptr_t bias)
{
    Dwarf_Lines *rows;
    size_t count;
    lines_prepare(unit);
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        const char *file = dwarf_linesrc(row, NULL, NULL);
        Dwarf_Addr address;
        int line;
        if (file && dwarf_lineno(row, &line) == 0 && dwarf_lineaddr(row, &address) == 0 &&
            map_get(&check->lines, line_key(file, line)) && holds_at(check, address + bias))
            return true;
    }
    return false;
}

static bool holds_in_module(struct check *check, const struct module *module)
{
    uintptr_t bias = 0;
    Dwarf *dwarf = module->kernel_count
                       ? debug_info_at((uintptr_t)module->kernels[0].info->entry, &bias)
                       : NULL;
    Dwarf_Die unit;
    bool holds = false;
    debug_info_lock();
    for (Dwarf_CU *cursor = NULL; !holds && die_next_unit(dwarf, &cursor, &unit);)
        holds = holds_in_unit(check, &unit, bias);
    debug_info_unlock();
    return holds;
}

static bool check_names(struct debugger *debugger, const struct breakpoint *breakpoint,
                        struct expr *condition, struct error *error)
{
    struct check check = {.condition = condition, .view.debugger = debugger, .error = error};
    bool is_anywhere = breakpoint->kind == BREAK_LAUNCH || breakpoint_is_watch(breakpoint);
    const struct cuemu_site *site;
    for (struct site_cursor cursor = {.debugger = debugger}; (site = sites_next(&cursor));)
        if (is_anywhere || breakpoint_is_at_site(breakpoint, site))
            map_put(&check.lines, line_key(site->file, site->line), (void *)site);
    size_t count;
    const struct module *const *modules = debugger_modules(debugger, &count);
    bool holds = false;
    for (size_t i = 0; !holds && i < count; i++)
        holds = holds_in_module(&check, modules[i]);
    map_free(&check.lines, NULL);
    return holds || !check.was_tried;
}

bool condition_set(struct debugger *debugger, struct breakpoint *breakpoint, const char *text,
                   struct error *error)
{
    struct expr *condition = text ? frame_view_parse_in_focus(debugger, text, error) : NULL;
    if (text && !(condition && check_names(debugger, breakpoint, condition, error))) {
        expr_free(condition);
        return false;
    }
    expr_free(breakpoint->condition);
    free(breakpoint->condition_text);
    breakpoint->condition = condition;
    breakpoint->condition_text = alloc_string(text);
    breakpoint->has_warned = false;
    return true;
}
