/* results.c - what becomes of a job's results: --print, --save and --save-all. */
#include "job/job.h"

#include "base/alloc.h"
#include "data/file.h"
#include "job/expect.h"
#include "job/selection.h"
#include "session/message.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LINE_WIDTH = 100 };

static void print_array(const char *name, const struct array *array, bool has_braces)
{
    struct text element = {0};
    int column = printf("%s = %s", name, has_braces ? "{" : "");
    for (size_t i = 0; i < array->count && !ferror(stdout); i++) {
        element.length = 0;
        array_format_element(array, i, &element);
        if (i > 0 && column + element.length + 3 > LINE_WIDTH)
            column = printf(",\n  ") - 2;
        else if (i > 0)
            column += printf(", ");
        column += printf("%s", element.data);
    }
    puts(has_braces ? "}" : "");
    text_free(&element);
}

static void note_unwritten(const struct selection *selection, const struct array *array,
                           const char *treatment)
{
    size_t first = 0, count = array_count_unwritten(array, &first);
    if (count > 0)
        message_note("%zu of the %zu elements of %s %s never written%s, starting at %s[%zu]; %s",
                     count, array->count, selection->text, count == 1 ? "was" : "were",
                     layout_is_scalar(&array->layout) ? "" : ", or only in part", selection->name,
                     selection->first + first, treatment);
}

static void print_selection(const struct selection *selection, const struct array *results)
{
    struct array array = selection_take(selection, results);
    const char *open = strrchr(selection->text, '[');
    bool is_element = open && !strchr(open, ':') && strcmp(selection->text, selection->name) != 0;
    print_array(selection->text, &array, !array.is_single && !is_element);
    note_unwritten(selection, &array, "such values are shown as ?");
    selection_release(&array, selection, results);
}

static void save_selection(const struct selection *selection, const char *path,
                           const struct array *results, struct session *session)
{
    struct array array = selection_take(selection, results);
    struct error error;
    if (data_save(path, selection->name, &array, &error))
        note_unwritten(selection, &array, "such values are saved as 0");
    else
        session_trouble(session, "--save %s: %s", selection->text, error.message);
    selection_release(&array, selection, results);
}

static bool make_folders(const char *path, struct error *error)
{
    char *copy = alloc_format("%s/", path);
    bool ok = true;
    for (char *slash = strchr(copy + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = mkdir(copy, ACCESSPERMS) == 0 || errno == EEXIST ||
             FAIL(error, "cannot make the folder %s: %s", copy, strerror(errno));
        *slash = '/';
    }
    free(copy);
    return ok;
}

static bool save_all(const struct job *job, const struct array *results, struct error *error)
{
    bool ok = make_folders(job->request->save_all, error);
    for (size_t i = 0; ok && i < job->buffer_count; i++) {
        const struct buffer *buffer = &job->buffers[i];
        /* A pointer variable gives its name to the buffer that it points to. */
        if (buffer->role == BUFFER_PARAMETER || job_find_buffer(job, buffer->name) != buffer)
            continue;
        char *path = alloc_format("%s/%s.npy", job->request->save_all, buffer->name);
        ok = data_save_snapshot(path, &results[i], error);
        free(path);
    }
    return ok;
}

void job_report(const struct job *job, const struct array *results, struct session *session)
{
    const struct request *request = job->request;
    /* Files first: a reader that closes the pipe early ends the process while it prints. */
    for (size_t i = 0; i < request->saves.count; i++)
        save_selection(&job->state->saves[i], request->saves.items[i].value, results, session);
    struct error error;
    if (request->save_all && !save_all(job, results, &error))
        session_trouble(session, "--save-all: %s", error.message);
    for (size_t i = 0; i < request->prints.count; i++)
        print_selection(&job->state->prints[i], results);
    expect_report(job, results, session);
}
