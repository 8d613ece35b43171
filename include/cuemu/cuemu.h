/* cuemu.h - running kernels from a unit test, in C or C++. Link with -lcuemu.
 *
 * Nothing here prints or exits, and a kernel's fault harms neither the process nor later launches.
 * A function that fails returns false, NULL or CUEMU_FAILED, and cuemu_error says why. Emulators
 * are independent of each other; use each from one thread at a time. A string or finding that one
 * returns is its own, and lasts until its next launch or the next call of the same function.
 */
#ifndef CUEMU_CUEMU_H
#define CUEMU_CUEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arguments.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- An emulated GPU ---- */

struct cuemu;

const char *cuemu_version(void);

/* Never NULL. It starts with every check on, and knows the kernels that are linked in. */
struct cuemu *cuemu_open(void);
void cuemu_close(struct cuemu *gpu);

/* Why the latest call that failed did so; "" if none has. */
const char *cuemu_error(const struct cuemu *gpu);

/* Adds a kernel library, or compiles a .ptx file and adds that. A library that was built without
 * `cuemu cc` must be loaded before any allocation. */
bool cuemu_load(struct cuemu *gpu, const char *path);

/* "3.5" or "sm_35". The default is the first library's -arch, else 9.0. */
bool cuemu_set_capability(struct cuemu *gpu, const char *capability);
void cuemu_set_seed(struct cuemu *gpu, uint64_t seed);

/* Takes --cc, --seed, --jobs, --check, --strict, --max-steps, --only-blocks and --suppressions, as
 * `cuemu run` does: "--strict --check all,nan". After a failure none has been applied. */
bool cuemu_set_options(struct cuemu *gpu, const char *options);

/* ---- Memory. The host reaches it only through these functions. ---- */

/* Never written: a kernel that reads it first gets an `uninitialized` finding. */
void *cuemu_alloc(struct cuemu *gpu, size_t bytes);

/* Allocates, and copies the host's bytes in. */
void *cuemu_upload(struct cuemu *gpu, const void *from, size_t bytes);
bool cuemu_free(struct cuemu *gpu, void *device);

bool cuemu_write(struct cuemu *gpu, void *device, const void *from, size_t bytes);
bool cuemu_fill(struct cuemu *gpu, void *device, int byte, size_t bytes);
bool cuemu_read(struct cuemu *gpu, void *to, const void *device, size_t bytes);

/* The device address of a __constant__ or __device__ variable. `bytes` may be NULL. */
void *cuemu_symbol(struct cuemu *gpu, const char *name, size_t *bytes);

/* Writes the start of such a variable. A const one is refused: its value is in the code. */
bool cuemu_set_symbol(struct cuemu *gpu, const char *name, const void *from, size_t bytes);

/* ---- Launching ---- */

enum { CUEMU_MAX_ARGS = 64 };

struct cuemu_launch {
    const char *kernel CUEMU_ZERO; /* its name; NULL if there is only one */
    unsigned grid[3] CUEMU_ZERO;   /* a y or z of 0 means 1, so {4} is 4,1,1 */
    unsigned block[3] CUEMU_ZERO;
    size_t shared_bytes CUEMU_ZERO;
    struct cuemu_value args[CUEMU_MAX_ARGS] CUEMU_ZERO; /* {CUEMU_ARGS(in, out, 2.5f, n)} */
    bool shared_opt_in CUEMU_ZERO;                      /* allows more than 48 KiB */
    bool cooperative CUEMU_ZERO;
    unsigned cluster[3] CUEMU_ZERO; /* blocks in a cluster; an x of 0 leaves it to the kernel */
};

enum cuemu_verdict {
    CUEMU_CLEAN,
    CUEMU_WARNINGS,
    CUEMU_ERRORS,
    CUEMU_DIFFERS, /* only from cuemu_run_schedules */
    CUEMU_FAILED,  /* cuemu could not do the job */
};

/* Runs the kernel to its end. Its findings and output replace those of the launch before. */
enum cuemu_verdict cuemu_run(struct cuemu *gpu, const struct cuemu_launch *launch);

/* Runs it under `count` seeds, from the current one up, each time from the same memory. Stops at
 * the first seed with errors, or whose buffers or variables differ from the first seed's: then
 * cuemu_error names both. The last run counts as the latest launch. */
enum cuemu_verdict cuemu_run_schedules(struct cuemu *gpu, const struct cuemu_launch *launch,
                                       unsigned count);

/* ---- What the latest launch did ---- */

struct cuemu_place {
    const char *file; /* NULL if unknown */
    unsigned line;
    const char *function;
};

struct cuemu_related {
    const char *role; /* "other-access", "declaration"... */
    const char *message;
    struct cuemu_place place;
    bool has_thread;
    unsigned block[3], thread[3];
};

/* The members mean what they do in the JSON report. A string that does not apply is NULL. */
struct cuemu_finding {
    const char *kind; /* "out-of-bounds", "race"... */
    bool is_error;
    const char *message, *hint, *hardware;
    const char *kernel;
    struct cuemu_place place;
    bool has_thread;
    unsigned block[3], thread[3];
    uint64_t count;
    const char *space, *access, *object;
    uint64_t size;
    const struct cuemu_related *related;
    size_t related_count;
    const struct cuemu_place *callers;
    size_t caller_count;
};

size_t cuemu_finding_count(const struct cuemu *gpu);
size_t cuemu_suppressed_count(const struct cuemu *gpu);

/* NULL past the end. */
const struct cuemu_finding *cuemu_get_finding(const struct cuemu *gpu, size_t index);

/* The first finding of this kind, or NULL. */
const struct cuemu_finding *cuemu_find(const struct cuemu *gpu, const char *kind);

enum cuemu_format { CUEMU_TEXT, CUEMU_JSON, CUEMU_SARIF };

/* The findings as `cuemu run` gives them. The text also says which checks were off. */
const char *cuemu_report(struct cuemu *gpu, enum cuemu_format format);

/* What the kernel printed. */
const char *cuemu_output(const struct cuemu *gpu);

/* Whether each of `count` numbers was written and is within atol + rtol * |expected|. NaN equals
 * NaN. If not, cuemu_error lists the first wrong ones, and who wrote the first.
 * `type` describes one number: CUEMU_ELEMENT(expected). */
bool cuemu_near(struct cuemu *gpu, const void *device, const void *expected, size_t count,
                struct cuemu_value type, double rtol, double atol);

/* The `cuemu debug` command that repeats the launch. Its inputs are saved in a new folder under
 * TMPDIR, which is left for the user. */
const char *cuemu_debug_command(struct cuemu *gpu);

/* That command needs a copy of device memory from before each launch. Turn this off, and lose the
 * command, to save the time and the space. */
void cuemu_keep_inputs(struct cuemu *gpu, bool keep);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
