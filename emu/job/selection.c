#include "job/selection.h"

#include "base/alloc.h"
#include "base/spelling.h"
#include "job/type_layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *job_parameter_name(const struct job *job, const char *text)
{
    uint64_t position;
    const bool is_position = job->kernel && !text[strspn(text, "0123456789")] &&
                             flags_parse_number("", text, 0, UINT32_MAX, &position, NULL) &&
                             position < job->kernel->info->parameter_count;
    return is_position ? job->buffers[position].name : text;
}

const struct buffer *job_find_buffer(const struct job *job, const char *name)
{
    name = job_parameter_name(job, name);
    for (size_t i = job->buffer_count; i-- > 0;) {
        const struct buffer *buffer = &job->buffers[i];
        if (buffer->name && strcmp(buffer->name, name) == 0)
            return buffer;
    }
    return NULL;
}

/* A parameter may have the name of a variable, which it hides. */
static const char *variable_label(const struct job *job, const struct cuemu_variable *variable)
{
    struct text label = {0};
    text_addf(&label, "%s%s", job_find_buffer(job, variable->name) ? "::" : "", variable->name);
    const char *kept = intern(label.data);
    text_free(&label);
    return kept;
}

bool selection_add_variable(struct job *job, const struct cuemu_variable *variable, size_t *index,
                            struct error *error)
{
    for (*index = 0; *index < job->buffer_count; ++*index)
        if (job->buffers[*index].variable == variable)
            return true;
    uint64_t count;
    const struct type *whole = type_of_variable(variable);
    struct buffer buffer = {.role = BUFFER_VARIABLE,
                            .name = variable_label(job, variable),
                            .type = type_innermost(whole, &count),
                            .variable = variable,
                            .is_read_only = variable->storage == CUEMU_STORAGE_CONSTANT ||
                                            variable->storage == CUEMU_STORAGE_READ_ONLY};
    struct layout layout;
    if (!type_layout(buffer.type, &layout, NULL)) {
        buffer.type = type_builtin("unsigned char");
        layout = layout_of_scalar(SCALAR_U8);
    }
    bool ok = array_create(&buffer.initial, &layout, variable->size / layout.size, error);
    layout_free(&layout);
    if (!ok)
        return false;
    if (variable->image)
        memcpy(buffer.initial.bytes, variable->image, array_size(&buffer.initial));
    buffer.initial.is_single = whole->kind != TYPE_ARRAY && buffer.initial.count == 1;
    *APPEND(job->buffers, job->buffer_count) = buffer;
    return true;
}

static bool unknown_name(const struct job *job, const char *name, struct error *error)
{
    enum { MOST_LISTED = 20 };
    struct spelling spelling = {.word = name};
    struct text names = {0};
    size_t listed = 0;
    for (size_t i = 0; i < job->buffer_count; i++) {
        const struct buffer *buffer = &job->buffers[i];
        spelling_consider(&spelling, buffer->name);
        if (buffer->role == BUFFER_ALLOCATION && listed++ < MOST_LISTED)
            text_addf(&names, "%s%s", names.length ? ", " : "\nIts buffers are: ", buffer->name);
    }
    const struct module *module = job->library->module;
    for (size_t i = 0; i < module->unit_count; i++)
        for (size_t k = 0; k < module->units[i]->variable_count; k++)
            if (module_variable_is_global(&module->units[i]->variables[k]))
                spelling_consider(&spelling, module->units[i]->variables[k].name);
    /* Several variables with the very name: the library's own message lists them. */
    if (!spelling.best || strcmp(spelling.best, name) != 0)
        error_set(error, "%s has no argument or variable '%s'%s%s", job->kernel->info->name, name,
                  spelling_suggestion(&spelling), text_string(&names));
    text_free(&names);
    return false;
}

bool selection_find_buffer(struct job *job, const char *name, size_t *index, struct error *error)
{
    const struct buffer *buffer = job_find_buffer(job, name);
    if (buffer) {
        *index = buffer - job->buffers;
        return true;
    }
    const char *bare = strncmp(name, "::", 2) == 0 ? name + 2 : name;
    const struct cuemu_variable *variable = library_find_variable(job->library, bare, error);
    return variable ? selection_add_variable(job, variable, index, error)
                    : unknown_name(job, name, error);
}

static bool select_whole(struct job *job, const char *name, struct selection *selection,
                         struct error *error)
{
    selection->name = intern(job_parameter_name(job, name));
    if (!selection_find_buffer(job, name, &selection->buffer, error))
        return false;
    const struct buffer *buffer = &job->buffers[selection->buffer];
    selection->type = buffer->type;
    if (buffer->role != BUFFER_PARAMETER || buffer->type->kind != TYPE_POINTER) {
        selection->layout = layout_copy(&buffer->initial.layout);
        selection->count = buffer->initial.count;
        return true;
    }
    if (buffer->slot_count == 0)
        return FAIL(error, "%s is null, so there is no buffer", name);
    const struct pointer_slot *slot = &buffer->slots[0];
    const struct buffer *target = &job->buffers[slot->target];
    uint64_t size = array_size(&target->initial);
    if ((uint64_t)slot->target_offset > size)
        return FAIL(error, "%s points outside %s", name, target->name);
    selection->type = buffer->type->target;
    if (!type_layout(selection->type, &selection->layout, error))
        return false;
    selection->buffer = slot->target;
    selection->offset = slot->target_offset;
    selection->count = (size - selection->offset) / selection->layout.size;
    return true;
}

/* `range` is "17", "16:32", ":8" or "24:". */
static bool select_part(char *range, struct selection *selection, struct error *error)
{
    const char *from = strsep(&range, ":");
    uint64_t first = 0, end = selection->count;
    bool ok = (range && !*from) || flags_parse_number("", from, 0, INT64_MAX, &first, NULL);
    if (!range)
        end = first + 1;
    else if (*range)
        ok = ok && flags_parse_number("", range, first, INT64_MAX, &end, NULL);
    if (!ok)
        return FAIL(error,
                    "a part of a buffer is NAME[INDEX] or NAME[FIRST:END], as in out[16:32]");
    if (end > selection->count || first > end)
        return FAIL(error, "%s has only %zu element%s", selection->name, selection->count,
                    text_plural(selection->count));
    selection->offset += first * selection->layout.size;
    selection->first = first;
    selection->count = end - first;
    return true;
}

bool selection_find(struct job *job, const char *text, struct selection *selection,
                    struct error *error)
{
    *selection = (struct selection){.text = text};
    char *name = alloc_string(text), *open = strrchr(name, '[');
    size_t length = strlen(name);
    bool is_part = open && name[length - 1] == ']' && !job_find_buffer(job, name);
    if (is_part)
        *open = name[length - 1] = '\0';
    bool ok = select_whole(job, name, selection, error) &&
              (!is_part || select_part(open + 1, selection, error));
    free(name);
    return ok;
}

/* A view can share the map of written bytes only if it starts on a whole byte of that. */
static bool shares_map(const struct selection *selection, const struct array *results)
{
    return !results[selection->buffer].written || selection->offset % 8 == 0;
}

struct array selection_take(const struct selection *selection, const struct array *results)
{
    const struct array *whole = &results[selection->buffer];
    struct array part = {.layout = selection->layout,
                         .count = selection->count,
                         .bytes = whole->bytes ? whole->bytes + selection->offset : NULL,
                         .is_single =
                             whole->is_single && whole->layout.size == selection->layout.size,
                         .first_index = selection->first};
    if (shares_map(selection, results)) {
        part.written = whole->written ? whole->written + selection->offset / 8 : NULL;
        return part;
    }
    part.written = alloc_zeroed(array_size(&part) / 8 + 1, 1);
    const struct field byte = {.scalar = SCALAR_U8};
    const struct array bytes = {.layout = {.size = 1}, .written = whole->written};
    for (size_t i = 0; i < array_size(&part); i++)
        if (array_is_written(&bytes, selection->offset + i, &byte))
            array_mark_written(&part, i, 1);
    return part;
}

void selection_release(struct array *array, const struct selection *selection,
                       const struct array *results)
{
    if (!shares_map(selection, results))
        free(array->written);
    *array = (struct array){0};
}
