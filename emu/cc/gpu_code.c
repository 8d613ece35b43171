#include "cc/gpu_code.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "base/file.h"
#include "base/process.h"
#include "base/temp_dir.h"
#include "base/text.h"
#include "ptx/demangle.h"
#include "symbols/library.h"

#include <stdlib.h>
#include <string.h>

/* Neither section is loaded with the library, so they cost the emulator nothing. */
static const char image_section[] = ".cuemu_gpu", facts_section[] = ".cuemu_gpu_facts";

static bool add_section(struct words *command, const char *folder, const char *section,
                        const char *bytes, size_t size, struct error *error)
{
    char *path = alloc_format("%s/%s", folder, section + 1);
    words_addf(command, "--add-section=%s=%s", section, path);
    bool ok = file_write(path, bytes, size, error);
    free(path);
    return ok;
}

bool gpu_code_embed(const struct gpu_code *code, const char *output, struct error *error)
{
    char *folder = temp_dir_create(NULL, error), *facts = json_dumps(code->facts, JSON_COMPACT);
    struct words command = {0};
    struct process objcopy = {.command = &command};
    words_add(&command, "objcopy");
    bool ok =
        folder &&
        add_section(&command, folder, image_section, code->image.data, code->image.length, error) &&
        add_section(&command, folder, facts_section, facts, strlen(facts), error);
    words_addf(&command, "%s%s", output[0] == '/' ? "" : "./", output);
    ok = ok && process_run(&objcopy, error) &&
         (objcopy.status == 0 || FAIL(error, "objcopy could not add the GPU code to '%s'", output));
    words_free(&command);
    free(facts);
    temp_dir_remove(folder);
    return ok;
}

bool gpu_code_extract(const char *path, struct gpu_code *code, struct error *error)
{
    size_t image_size = 0, facts_size = 0;
    char *image = library_file_section(path, image_section, &image_size);
    char *facts = library_file_section(path, facts_section, &facts_size);
    bool found = image && facts;
    if (found) {
        text_add_bytes(&code->image, image, image_size);
        code->facts = json_loadb(facts, facts_size, 0, NULL);
    }
    free(image);
    free(facts);
    if (!found)
        return FAIL(error,
                    "'%s' holds no GPU code; build it with 'cuemu cc --gpu', or give its source "
                    "file as the target",
                    path);
    return (gpu_code_toolkit(code) && gpu_code_capability(code)) ||
           FAIL(error, "the GPU code in '%s' is damaged; build it again with 'cuemu cc --gpu'",
                path);
}

void gpu_code_free(struct gpu_code *code)
{
    text_free(&code->image);
    json_decref(code->facts);
    code->facts = NULL;
}

const char *gpu_code_toolkit(const struct gpu_code *code)
{
    return json_string_value(json_object_get(code->facts, "toolkit"));
}

unsigned gpu_code_capability(const struct gpu_code *code)
{
    return json_integer_value(json_object_get(code->facts, "capability"));
}

static enum name_fit fit_of(const char *candidate, const char *wanted)
{
    /* A kernel in plain C is known by its name alone. */
    char *(*const demangle)(const char *) =
        text_starts_with(wanted, "_Z") ? demangle_signature : demangle_name;
    char *const theirs = demangle(candidate), *const ours = demangle(wanted);
    const enum name_fit fit = cxx_name_fit(theirs, ours);
    free(theirs);
    free(ours);
    return fit;
}

static const char *find_best(const json_t *symbols, const char *wanted, enum name_fit least,
                             size_t *matches)
{
    const char *best = NULL;
    *matches = 0;
    for (size_t i = 0; i < json_array_size(symbols); i++) {
        const char *symbol = json_string_value(json_array_get(symbols, i));
        /* A function's static variable may have the name of any other. */
        if (!symbol || text_starts_with(symbol, "_ZZ"))
            continue;
        const enum name_fit fit = fit_of(symbol, wanted);
        if (fit < least || (best && strcmp(symbol, best) == 0))
            continue;
        *matches = fit > least ? 1 : *matches + 1;
        least = fit;
        best = symbol;
    }
    return *matches == 1 ? best : NULL;
}

const char *gpu_code_kernel(const struct gpu_code *code, const char *symbol)
{
    size_t matches;
    return find_best(json_object_get(code->facts, "kernels"), symbol, NAME_FIT_WHOLE, &matches);
}

const char *gpu_code_variable(const struct gpu_code *code, const char *name, size_t *matches)
{
    return find_best(json_object_get(code->facts, "variables"), name, NAME_FIT_TEMPLATE, matches);
}
