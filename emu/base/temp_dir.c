#include "base/temp_dir.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

char *temp_dir_create(const char *parent, struct error *error)
{
    if (!parent)
        parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *folder = alloc_format("%s/cuemu-XXXXXX", parent);
    if (mkdtemp(folder))
        return folder;
    error_set(error, "cannot make a temporary folder in '%s': %s", parent, strerror(errno));
    free(folder);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void temp_dir_remove(char *folder)
{
    enum { OPEN_FOLDERS = 8 };
    if (folder)
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(folder);
}

bool scratch_read(const char *path, struct text *text, struct error *error)
{
    size_t size;
    char *bytes = file_read(path, &size, error);
    if (!bytes)
        return false;
    text_add_bytes(text, bytes, size);
    free(bytes);
    return true;
}

/* Unlike file_write, this does not wait for the disk. */
bool scratch_write(const char *path, const struct text *text, struct error *error)
{
    FILE *file = fopen(path, "wbe");
    bool ok = file && fwrite(text_string(text), 1, text->length, file) == text->length;
    if (file && fclose(file) != 0)
        ok = false;
    return ok || FAIL(error, "cannot write '%s': %s", path, strerror(errno));
}
