#include "ptx/lines.h"

#include "base/alloc.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

struct source {
    const char *path; /* as a C string's contents */
    bool is_library, is_intrinsics;
};

static const char *const libraries[] = {
    "*/targets/*/include/*", "*/cuda*/include/*", "*/CUDA/*/include/*",
    "/usr/include/*",        "*/site-packages/*", "*/dist-packages/*",
};

static const char *const intrinsics[] = {
    "*/crt/*",         "*/sm_[0-9]*.hpp",      "*_functions.h*",
    "*_intrinsics.h*", "*/cuda_[fb][pf]*.hpp", "*/vector_types.h",
};

const char *ptx_escape(struct ptx_arena *arena, const char *text)
{
    struct text escaped = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        text_addf(&escaped, isprint(*at) && !strchr("\"\\?", *at) ? "%c" : "\\%03o", *at);
    const char *const copy = ptx_copy(arena, text_string(&escaped), escaped.length);
    text_free(&escaped);
    return copy;
}

static bool matches_any(const char *path, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

/* A backslash escapes the next one or a quote, or starts three octal digits. */
static char *unescape(struct ptx_arena *arena, const char *text)
{
    char *const plain = ptx_allocate(arena, strlen(text) + 1);
    for (char *to = plain; *text; to++) {
        if (*text == '\\' && strspn(text + 1, "01234567") >= 3) {
            *to = (char)((text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0'));
            text += 4;
        } else {
            text += *text == '\\' && (text[1] == '\\' || text[1] == '"');
            *to = *text++;
        }
    }
    return plain;
}

static struct source *describe_source(struct ptx_arena *arena, const char *written)
{
    struct source *const source = ptx_allocate(arena, sizeof *source);
    char *const path = unescape(arena, written);
    source->path = ptx_escape(arena, path);
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    source->is_library = matches_any(path, libraries, COUNT_OF(libraries));
    source->is_intrinsics =
        source->is_library && matches_any(path, intrinsics, COUNT_OF(intrinsics));
    return source;
}

void ptx_lines_start(struct ptx_lines *lines, struct ptx_arena *arena,
                     const struct ptx_module *module, const char *path)
{
    *lines = (struct ptx_lines){.arena = arena, .own_path = ptx_escape(arena, path)};
    for (size_t i = 0; i < module->source_count; i++)
        map_put(&lines->sources, module->sources[i].number,
                describe_source(arena, module->sources[i].path));
}

void ptx_lines_free(struct ptx_lines *lines)
{
    map_free(&lines->sources, NULL);
    map_free(&lines->shown, NULL);
}

static const struct source *source_of(const struct ptx_lines *lines, struct ptx_place place)
{
    return place.line ? map_get(&lines->sources, place.file) : NULL;
}

static uint64_t key_of(struct ptx_place place)
{
    return hash_number(hash_number(place.file, place.line), place.column);
}

void ptx_lines_move(struct ptx_lines *lines, const struct ptx_statement *statement)
{
    const struct source *const source = source_of(lines, statement->place);
    const struct ptx_place *shown = &statement->place;
    if (statement->inlined_at.line && (!source || source->is_library))
        shown = map_get(&lines->shown, key_of(statement->inlined_at)) ?: &statement->inlined_at;
    map_put(&lines->shown, key_of(statement->place), (void *)shown);
    if (source_of(lines, *shown))
        lines->now = *shown;
}

static const struct ptx_statement *first_place(const struct ptx_lines *lines,
                                               const struct ptx_function *function)
{
    const struct ptx_statement *at = function->body;
    while (at && (at->kind != PTX_STATEMENT_PLACE || !source_of(lines, at->place)))
        at = at->next;
    return at;
}

void ptx_lines_enter(struct ptx_lines *lines, const struct ptx_function *function)
{
    const struct ptx_statement *const first = function ? first_place(lines, function) : NULL;
    lines->now = (struct ptx_place){0};
    lines->last_path = NULL;
    if (first)
        ptx_lines_move(lines, first);
}

void ptx_lines_mark(struct ptx_lines *lines, uint32_t line, struct text *code)
{
    const struct source *const source = source_of(lines, lines->now);
    const char *const path = source ? source->path : lines->own_path;
    text_addf(code, path == lines->last_path ? "\n#line %u\n" : "\n#line %u \"%s\"\n",
              source ? lines->now.line : line, path);
    lines->last_path = path;
}

/* The maths library has no lines at all. */
bool ptx_lines_is_intrinsic(const struct ptx_lines *lines, const struct ptx_function *function)
{
    const struct ptx_statement *const first = first_place(lines, function);
    return first ? source_of(lines, first->place)->is_intrinsics : lines->sources.count > 0;
}
