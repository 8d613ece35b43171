#include "cc/line_markers.h"

#include <stdlib.h>

#include "cc/token.h"

struct renaming {
    file_renamer *new_name;
    const void *context;
    struct span old; /* the latest name, as its marker spells it */
    struct text quoted;
};

static void add_quoted_name(struct text *out, const char *name)
{
    text_add(out, "\"");
    for (; *name; name++) {
        if (*name == '\n')
            text_add(out, "\\n");
        else
            text_addf(out, "%s%c", *name == '"' || *name == '\\' ? "\\" : "", *name);
    }
    text_add(out, "\"");
}

static const char *new_quoted_name(struct renaming *renaming, struct span old)
{
    if (!renaming->old.start || !span_equals(old, renaming->old)) {
        char *const name = token_file_name(&(struct token){.file = old});
        char *const changed = renaming->new_name(name, renaming->context);
        text_free(&renaming->quoted);
        add_quoted_name(&renaming->quoted, changed);
        renaming->old = old;
        free(changed);
        free(name);
    }
    return text_string(&renaming->quoted);
}

/* With its quotes. It is empty if the line names no file. */
static struct span find_name(const char *line, const char *end)
{
    const char *at = line + (text_starts_with(line, "#line ") ? strlen("#line ")
                             : text_starts_with(line, "# ")   ? strlen("# ")
                                                              : 0);
    if (at == line)
        return (struct span){line, 0};
    at += strspn(at, "0123456789 ");
    const char *const last = memrchr(at, '"', end - at);
    return (struct span){at, *at == '"' && last > at ? last + 1 - at : 0};
}

void line_markers_rename(struct text *text, file_renamer *new_name, const void *context)
{
    struct renaming renaming = {.new_name = new_name, .context = context};
    struct text out = {0};
    const char *copied = text_string(text);
    for (const char *line = copied, *end; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        const struct span name = find_name(line, end);
        if (!name.length)
            continue;
        text_add_bytes(&out, copied, name.start - copied);
        text_add(&out, new_quoted_name(&renaming, name));
        copied = name.start + name.length;
    }
    text_add(&out, copied);
    text_free(&renaming.quoted);
    text_free(text);
    *text = out;
}
