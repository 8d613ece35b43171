#include "support/emulator.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *source_path;
static const char *library;
static struct cuemu *gpu;

void emulator_use(const char *source, const char *flag)
{
    source_path = source;
    library = scratch_path(formatted("%s%s.so", strrchr(source, '/') + 1, flag));
    if (access(library, F_OK) != 0)
        assert_status(CUEMU("cc", flag, source, "-o", library), 0);
}

int emulator_close(void **state)
{
    (void)state;
    if (gpu)
        cuemu_close(gpu);
    gpu = NULL;
    return 0;
}

struct cuemu *emulator_open(const char *options)
{
    emulator_close(NULL);
    gpu = cuemu_open();
    cuemu_keep_inputs(gpu, false);
    if (!cuemu_load(gpu, library) || !cuemu_set_options(gpu, options))
        fail_msg("%s", cuemu_error(gpu));
    return gpu;
}

int *emulator_zeros(size_t count)
{
    int *const buffer = cuemu_alloc(gpu, count * sizeof(int));
    assert_true(cuemu_fill(gpu, buffer, 0, count * sizeof(int)));
    return buffer;
}

int emulator_read(const int *device)
{
    int value = 0;
    assert_true(cuemu_read(gpu, &value, device, sizeof value));
    return value;
}

unsigned emulator_line(const char *mark)
{
    const char *const text = file_contents(source_path);
    const char *const found = strstr(text, formatted("// %s\n", mark));
    assert_non_null(found);
    unsigned line = 1;
    for (const char *at = text; at < found; at++)
        line += *at == '\n';
    return line;
}

void emulator_run(const struct cuemu_launch *launch)
{
    if (cuemu_run(gpu, launch) == CUEMU_FAILED)
        fail_msg("%s", cuemu_error(gpu));
}

const struct cuemu_finding *check_only_finding(const char *kind, bool is_error, const char *mark,
                                               const char *file, int line)
{
    const struct cuemu_finding *const finding = cuemu_find(gpu, kind);
    if (!finding || cuemu_finding_count(gpu) != 1 || finding->is_error != is_error ||
        finding->place.line != emulator_line(mark)) {
        fprintf(stderr, "wanted one %s at %s, and got:\n%s\n", kind, mark,
                cuemu_report(gpu, CUEMU_TEXT));
        _fail(file, line);
    }
    return finding;
}

void check_no_finding(const char *file, int line)
{
    if (cuemu_finding_count(gpu)) {
        fprintf(stderr, "wanted no finding, and got:\n%s\n", cuemu_report(gpu, CUEMU_TEXT));
        _fail(file, line);
    }
}
