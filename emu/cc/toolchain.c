#include "cc/toolchain.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/process.h"

/* build.mk sets these; the defaults are for tools that read this file without it. */
#ifndef CUEMU_GCC_VERSION
#define CUEMU_GCC "gcc"
#define CUEMU_GXX "g++"
#define CUEMU_GCC_VERSION __VERSION__
#endif

static const char *getenv_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

const struct toolchain *toolchain_find(struct error *error)
{
    static struct toolchain toolchain;
    if (toolchain.prefix)
        return &toolchain;
    char *prefix = realpath("/proc/self/exe", NULL);
    if (!prefix) {
        error_set(error, "cannot find cuemu's own executable: %s", strerror(errno));
        return NULL;
    }
    for (char *slash; (slash = strrchr(prefix, '/'));) {
        *slash = '\0';
        char *plugin = alloc_format("%s/lib/cuemu/plugin.so", prefix);
        if (access(plugin, R_OK) == 0) {
            toolchain = (struct toolchain){prefix, plugin, getenv_or("CUEMU_CC", CUEMU_GCC),
                                           getenv_or("CUEMU_CXX", CUEMU_GXX)};
            return &toolchain;
        }
        free(plugin);
    }
    free(prefix);
    error_set(error, "cannot find lib/cuemu/plugin.so beside cuemu's bin folder; run `make` or "
                     "`make install` again");
    return NULL;
}

static bool command_succeeds(const struct words *command, struct text *out)
{
    struct text ignored = {0};
    struct process process = {.command = command, .out = out, .err = &ignored};
    bool ok = process_run(&process, NULL) && process.status == 0;
    text_free(&ignored);
    return ok;
}

bool toolchain_check(const struct toolchain *toolchain, const char *compiler, struct error *error)
{
    struct words version = {0}, trial = {0};
    struct text banner = {0};
    WORDS_ADD(&version, compiler, "--version");
    WORDS_ADD(&trial, compiler, "-fsyntax-only", "-x", compiler == toolchain->cc ? "c" : "c++",
              "/dev/null");
    words_addf(&trial, "-fplugin=%s", toolchain->plugin);
    words_add(&trial, "-fplugin-arg-plugin-side=device");
    bool runs = command_succeeds(&version, &banner);
    bool ok = runs && command_succeeds(&trial, &banner);
    if (!ok)
        error_set(error,
                  "cuemu's compiler plugin was built for GCC " CUEMU_GCC_VERSION ", but '%s' %s%.*s"
                  "\nEither set CUEMU_CC and CUEMU_CXX to the gcc and g++ of that version, or "
                  "build cuemu again for yours: `make clean all`, with that GCC's plugin headers "
                  "(gcc-N-plugin-dev) installed",
                  compiler, runs ? "cannot load it: it is " : "cannot be run",
                  (int)strcspn(text_string(&banner), "\n"), text_string(&banner));
    words_free(&version);
    words_free(&trial);
    text_free(&banner);
    return ok;
}
