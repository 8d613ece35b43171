#include "repl/preload/handover.h"

#include "base/alloc.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HANDOVER_VARIABLE "CUEMU_DEBUG_HANDOVER"

/* The library goes by a descriptor too, since LD_PRELOAD cannot spell a path with a space. */
bool handover_send(const char *library, const char *setup, const char *commands,
                   struct error *error)
{
    int code = open(library, O_RDONLY);
    if (code < 0)
        return FAIL(error, "cannot open %s: %s", library, strerror(errno));
    int file = memfd_create("cuemu-commands", 0);
    if (file < 0 || dprintf(file, "%s%c%s", setup, '\0', commands) < 0) {
        error_set(error, "cannot pass the commands to the program: %s", strerror(errno));
        close(code);
        return false;
    }
    const char *others = getenv("LD_PRELOAD");
    char *preload = alloc_format("%s:/proc/self/fd/%d", others ? others : "", code);
    char *descriptors = alloc_format("%d %d", file, code);
    setenv("LD_PRELOAD", preload, 1);
    setenv(HANDOVER_VARIABLE, descriptors, 1);
    free(preload);
    free(descriptors);
    return true;
}

static void restore_preload(void)
{
    char *preload = alloc_string(getenv("LD_PRELOAD"));
    char *own = preload ? strrchr(preload, ':') : NULL;
    if (own && own > preload) {
        *own = '\0';
        setenv("LD_PRELOAD", preload, 1);
    } else {
        unsetenv("LD_PRELOAD");
    }
    free(preload);
}

bool handover_receive(char **library, char **setup, char **commands)
{
    const char *descriptors = getenv(HANDOVER_VARIABLE);
    if (!descriptors)
        return false;
    char *end;
    int file = (int)strtol(descriptors, &end, 10), code = (int)strtol(end, NULL, 10);
    char *path = alloc_format("/proc/self/fd/%d", file);
    size_t size;
    *setup = file_read(path, &size, NULL);
    *commands = *setup && strlen(*setup) < size ? alloc_string(*setup + strlen(*setup) + 1) : NULL;
    free(path);
    close(file);
    /* It stays open, as the name under which the library was loaded. */
    fcntl(code, F_SETFD, FD_CLOEXEC);
    *library = alloc_format("/proc/self/fd/%d", code);
    restore_preload();
    unsetenv(HANDOVER_VARIABLE);
    return *commands != NULL;
}
