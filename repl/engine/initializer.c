#include "repl/engine/initializer.h"

#include "base/file.h"
#include "repl/engine/sites.h"
#include "report/render.h"

#include <stdlib.h>
#include <string.h>

static const char *find_column(const char *source, unsigned line, unsigned column)
{
    for (; source && line > 1; line--) {
        source = strchr(source, '\n');
        source = source ? source + 1 : NULL;
    }
    return source && column && column <= strcspn(source, "\n") ? source + column - 1 : NULL;
}

static bool declarator_ends_before(const char *at, const char *end)
{
    for (int depth = 0; at < end; at++) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (*at == ';' || depth < 0 || (*at == ',' && depth == 0))
            return true;
    }
    return false;
}

static bool source_says_ahead(const struct cuemu_site *site, const struct local *local)
{
    char *path = render_source_path(module_site_place(site));
    char *source = path ? file_read(path, NULL, NULL) : NULL;
    const char *name = find_column(source, local->line, local->column);
    const char *here = find_column(source, site->line, site->first_column);
    /* If the name is not there, a macro made the declaration or the file has changed. */
    bool is_ahead = name && here && strncmp(name, local->name, strlen(local->name)) == 0 &&
                    !declarator_ends_before(name, here);
    free(source);
    free(path);
    return is_ahead;
}

bool initializer_is_ahead(const struct frame *frame, const struct local *local)
{
    static struct map known;
    static bool answers[] = {false, true};
    const struct cuemu_site *site = frame->site;
    if (local->is_parameter || local->is_hidden)
        return false;
    if (!site || local->line > site->line)
        return local->line > frame->place.line;
    uint64_t key = hash_number((uintptr_t)site, (uintptr_t)local);
    bool *answer = map_get(&known, key);
    if (!answer) {
        bool is_line = site->flags & CUEMU_SITE_LINE;
        answer = &answers[(is_line && local->line == site->line) ? sites_opens_line(site)
                                                                 : source_says_ahead(site, local)];
        map_put(&known, key, answer);
    }
    return *answer;
}
