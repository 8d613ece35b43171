/* state.h - what the files behind <cuemu/cuemu.h> share. */
#ifndef CUEMU_API_STATE_H
#define CUEMU_API_STATE_H

#include "api/snapshot.h"
#include "base/text.h"
#include "launch/launch.h"
#include "report/report.h"
#include "session/options.h"
#include "symbols/library.h"
#include "symbols/type.h"

#include <cuemu/cuemu.h>

/* A launch whose arguments have been converted to the kernel's types. */
struct prepared {
    const struct library *library;
    struct launch_config config;
    void **args;
    const struct type *types[CUEMU_MAX_ARGS];
    uint64_t seed;
};

struct cuemu {
    struct device *device;
    struct options options;
    struct suppressions suppressions;
    struct library **libraries;
    size_t library_count;
    bool has_plain_library;
    bool capability_is_chosen;
    bool keeps_inputs;
    struct error error;
    struct error linked_error; /* why kernels that are linked in could not be registered */

    /* The latest launch. */
    struct prepared launch;
    struct snapshot inputs;
    struct cuemu_finding *findings;
    struct report report; /* its findings are those above */
    struct text output;
    struct text notices; /* of all launches, since a device gives each only once */
    char *reports[CUEMU_SARIF + 1];
    char *command;
};

/* The live region that holds all of the range. */
struct region *api_region(struct cuemu *gpu, const void *device, size_t bytes);

/* The cuemu that belongs to this library, which need not be on PATH. The caller frees it. */
char *api_program(void);

/* Has that program compile the file. */
struct library *api_open_ptx(const char *path, struct error *error);

bool api_prepare(struct cuemu *gpu, const struct cuemu_launch *launch, struct prepared *prepared);
void api_release_prepared(struct prepared *prepared);

/* Makes the report of the device's findings, and gives them their public form. */
enum cuemu_verdict api_collect_findings(struct cuemu *gpu);
void api_clear_findings(struct cuemu *gpu);

/* Adds "out[3]", or the like for a region without a name. */
void api_add_element(struct text *out, const struct region *region, uint64_t index);

/* Adds a line that says who last wrote the address, if anyone did. */
void api_add_writer(struct text *out, const struct cuemu *gpu, uint64_t address);

#endif
