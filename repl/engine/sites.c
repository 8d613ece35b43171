#include "repl/engine/sites.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "repl/engine/frame_view.h"
#include "report/render.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const struct cuemu_site *sites_next(struct site_cursor *cursor)
{
    size_t count;
    const struct module *const *modules = debugger_modules(cursor->debugger, &count);
    while (cursor->module < count) {
        const struct module *module = modules[cursor->module];
        if (cursor->unit == module->unit_count) {
            cursor->module++;
            cursor->unit = 0;
        } else if (cursor->site == module->units[cursor->unit]->site_count) {
            cursor->unit++;
            cursor->site = 0;
        } else {
            const struct cuemu_site *site = &module->units[cursor->unit]->sites[cursor->site++];
            if (site->file && site->line && !(site->flags & CUEMU_SITE_SYSTEM))
                return site;
        }
    }
    return NULL;
}

static bool has_earlier_on_line(const struct cuemu_site *site, int direction)
{
    for (uint32_t id = site->id + direction;; id += direction) {
        const struct cuemu_site *other = module_site(id);
        if (!other || other->function != site->function)
            return false;
        if (other->line == site->line && other->order < site->order)
            return true;
    }
}

bool sites_opens_line(const struct cuemu_site *site)
{
    static struct map known;
    static bool answers[] = {false, true};
    bool *answer = map_get(&known, (uintptr_t)site);
    if (!answer) {
        answer = &answers[!has_earlier_on_line(site, -1) && !has_earlier_on_line(site, 1)];
        map_put(&known, (uintptr_t)site, answer);
    }
    return *answer;
}

static bool ends_with_path(const char *path, const char *name)
{
    size_t whole = strlen(path), part = strlen(name);
    return whole >= part && strcmp(path + whole - part, name) == 0 &&
           (whole == part || path[whole - part - 1] == '/');
}

bool sites_file_matches(struct place place, const char *name)
{
    if (!place.file || ends_with_path(place.file, name))
        return place.file != NULL;
    char *path = render_source_path(place), *real = realpath(path, NULL);
    char *wanted = realpath(name, NULL);
    bool matches = ends_with_path(path, name) || (real && wanted && strcmp(real, wanted) == 0);
    free(path);
    free(real);
    free(wanted);
    return matches;
}

bool sites_same_file(struct place a, struct place b)
{
    char *path = render_source_path(b);
    bool same = path && sites_file_matches(a, path);
    free(path);
    return same;
}

static struct place kernel_place(const struct kernel *kernel)
{
    return (struct place){.file = intern(kernel->info->file),
                          .directory = intern(kernel->unit->directory),
                          .line = kernel->info->line};
}

static const struct kernel *find_kernel(const struct debugger *debugger, const char *file,
                                        const char *name)
{
    size_t count;
    const struct module *const *modules = debugger_modules(debugger, &count);
    for (size_t i = 0; i < count; i++)
        for (const struct kernel *kernel = modules[i]->kernels;
             kernel < modules[i]->kernels + modules[i]->kernel_count; kernel++)
            if ((!file || sites_file_matches(kernel_place(kernel), file)) &&
                (!name || cxx_name_fit(kernel->info->name, name) != NAME_FIT_NONE ||
                 (kernel->info->symbol && strcmp(kernel->info->symbol, name) == 0)))
                return kernel;
    return NULL;
}

static bool resolve_function(const struct debugger *debugger, const char *file, const char *name,
                             struct place *place, struct error *error)
{
    const struct kernel *kernel = find_kernel(debugger, file, name);
    if (kernel && cxx_name_fit(kernel->info->name, name) == NAME_FIT_NONE)
        name = kernel->info->name;
    const struct cuemu_site *first = NULL, *site;
    for (struct site_cursor cursor = {.debugger = debugger}; (site = sites_next(&cursor));)
        if ((!first || (site->function == first->function && site->order < first->order)) &&
            cxx_name_fit(site->function, name) != NAME_FIT_NONE &&
            (!file || sites_file_matches(module_site_place(site), file)))
            first = site;
    if (!first && !kernel)
        return FAIL(error, "no kernel or device function is named \"%s\"%s", name,
                    debugger_has_program(debugger) ? "; to stop in host code, use gdb" : "");
    *place = first ? module_site_place(first) : kernel_place(kernel);
    place->function = intern(name);
    return true;
}

static bool resolve_file(const struct debugger *debugger, const char *file, struct place *place,
                         struct error *error)
{
    const struct kernel *kernel = find_kernel(debugger, file, NULL);
    if (kernel) {
        *place = kernel_place(kernel);
        return true;
    }
    const char *tried = NULL;
    const struct cuemu_site *site;
    for (struct site_cursor cursor = {.debugger = debugger}; (site = sites_next(&cursor));) {
        if (site->file == tried)
            continue;
        tried = site->file;
        *place = module_site_place(site);
        if (sites_file_matches(*place, file))
            return true;
    }
    return FAIL(error, "no source file with device code is named \"%s\"", file);
}

/* The selected frame's place, or else the kernel's. */
static bool resolve_here(struct debugger *debugger, struct place *place, struct error *error)
{
    struct frame_view view;
    frame_view_open_focus(&view, debugger);
    const struct kernel *kernel = debugger->timeline.launch ? debugger_config(debugger)->kernel
                                                            : find_kernel(debugger, NULL, NULL);
    *place = view.frame ? view.frame->place : kernel ? kernel_place(kernel) : (struct place){0};
    frame_view_close(&view);
    return place->file || FAIL(error, "there is no device code with line numbers");
}

static bool resolve_line(struct debugger *debugger, const char *file, const char *text,
                         struct place listed, struct place *place, struct error *error)
{
    char *end;
    long number = strtol(text, &end, 10);
    bool relative = !isdigit((unsigned char)*text);
    if (*end || number > INT_MAX || number < INT_MIN)
        return FAIL(error, "\"%s\" is no line number", text);
    if (!file && !relative && listed.file)
        *place = listed;
    else if (!(file ? resolve_file(debugger, file, place, error)
                    : resolve_here(debugger, place, error)))
        return false;
    number += relative ? (long)place->line : 0;
    *place = (struct place){.file = place->file, .directory = place->directory, .line = number};
    return number > 0 || FAIL(error, "lines are counted from 1");
}

static const char *find_file_colon(const char *location)
{
    for (const char *at = location + strlen(location); at-- > location;)
        if (*at == ':' && at[1] != ':' && (at == location || at[-1] != ':'))
            return at;
    return NULL;
}

bool sites_resolve(struct debugger *debugger, const char *location, struct place listed,
                   struct place *place, struct error *error)
{
    const char *colon = find_file_colon(location), *rest = colon ? colon + 1 : location;
    char *file = NULL;
    if (colon) {
        int quoted = colon - location >= 2 && strchr("'\"", *location) && colon[-1] == *location;
        file = alloc_format("%.*s", (int)(colon - location) - 2 * quoted, location + quoted);
    }
    bool resolved = !*rest || strchr("+-0123456789", *rest)
                        ? resolve_line(debugger, file, rest, listed, place, error)
                        : resolve_function(debugger, file, rest, place, error);
    free(file);
    return resolved;
}

bool sites_find_code(const struct debugger *debugger, struct place *place, struct error *error)
{
    if (debugger->module && debugger->module->is_plain)
        return true;
    const struct cuemu_site *best = NULL, *site;
    const char *tried = NULL;
    bool in_file = false;
    for (struct site_cursor cursor = {.debugger = debugger}; (site = sites_next(&cursor));) {
        if (site->file != tried)
            in_file = sites_same_file(module_site_place(site), *place);
        tried = site->file;
        if (in_file && site->line >= place->line && (!best || site->line < best->line))
            best = site;
    }
    if (!best)
        return FAIL(error, "there is no device code at or after %s:%u%s", place->file, place->line,
                    debugger_has_program(debugger) ? "; to stop in host code, use gdb" : "");
    *place = module_site_place(best);
    place->function = NULL;
    return true;
}
