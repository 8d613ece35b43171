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

static void add_marker(struct text *out, const struct token *marker, struct renaming *renaming)
{
    if (!span_equals(marker->file, renaming->old)) {
        char *const old = token_file_name(marker);
        char *const name = renaming->new_name(old, renaming->context);
        text_free(&renaming->quoted);
        add_quoted_name(&renaming->quoted, name);
        renaming->old = marker->file;
        free(name);
        free(old);
    }
    const char *const flags = marker->file.start + marker->file.length;
    text_addf(out, "# %u %s%.*s\n", marker->line, text_string(&renaming->quoted),
              (int)(marker->text.start + marker->text.length - flags), flags);
}

void line_markers_rename(struct text *text, file_renamer *new_name, const void *context)
{
    struct renaming renaming = {.new_name = new_name, .context = context};
    struct text out = {0};
    for (const char *line = text_string(text), *next; *line; line = next) {
        next = strchrnul(line, '\n');
        next += *next == '\n';
        struct tokens tokens = tokens_read(line, *line == '#' ? next - line : 0, true);
        if (tokens.count && tokens.items[0].kind == TOKEN_MARKER && !tokens.items[0].system)
            add_marker(&out, &tokens.items[0], &renaming);
        else
            text_add_bytes(&out, line, next - line);
        tokens_free(&tokens);
    }
    text_free(&renaming.quoted);
    text_free(text);
    *text = out;
}
