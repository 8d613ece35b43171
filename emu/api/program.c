/* program.c - finding the cuemu program, and having it compile a .ptx file. */
#include "api/state.h"

#include "base/alloc.h"
#include "base/process.h"
#include "base/temp_dir.h"
#include "symbols/loaded.h"

#include <stdlib.h>
#include <string.h>

char *api_program(void)
{
    struct loaded own;
    char *const library = loaded_at((uintptr_t)api_program, &own) ? realpath(own.path, NULL) : NULL;
    char *const slash = library ? strrchr(library, '/') : NULL;
    char *const guess =
        slash ? alloc_format("%.*s/../bin/cuemu", (int)(slash - library), library) : NULL;
    char *const program = guess ? realpath(guess, NULL) : NULL;
    free(guess);
    free(library);
    return program ? program : alloc_string("cuemu");
}

static bool compile_ptx(const char *path, const char *output, struct error *error)
{
    static const char prefix[] = "cuemu: ";
    struct words command = {0};
    struct text said = {0};
    char *const program = api_program();
    WORDS_ADD(&command, program, "cc", "-o", output);
    words_addf(&command, "%s%s", strchr("-@", *path) ? "./" : "", path);
    struct process compiler = {.command = &command, .out = &said, .err = &said};
    bool ok = process_run(&compiler, error);
    if (ok && compiler.status != 0) {
        const char *message = text_string(&said);
        message += text_starts_with(message, prefix) ? strlen(prefix) : 0;
        ok = FAIL(error, "%.*s", (int)strlen(message) - text_ends_with(message, "\n"), message);
    }
    free(program);
    text_free(&said);
    words_free(&command);
    return ok;
}

struct library *api_open_ptx(const char *path, struct error *error)
{
    char *const folder = temp_dir_create(NULL, error);
    if (!folder)
        return NULL;
    char *const built = alloc_format("%s/kernels.so", folder);
    struct library *const library =
        compile_ptx(path, built, error) ? library_open(built, error) : NULL;
    if (library)
        library->path = intern(path);
    free(built);
    temp_dir_remove(folder);
    return library;
}
