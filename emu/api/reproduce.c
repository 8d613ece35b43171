/* reproduce.c - the `cuemu debug` command that repeats the latest launch. */
#include "api/state.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/words.h"
#include "report/render.h"
#include "symbols/value.h"
#include "symbols/value_text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct recipe {
    struct cuemu *gpu;
    struct text command;
    char *folder;
    unsigned file_count;
    struct map names; /* of the buffers given so far, by their address */
    const char *caveat;
    bool is_ptx; /* the parameter that is being written has a type of PTX's */
    bool failed;
};

static void add_file(struct recipe *recipe, struct text *out, const void *bytes, size_t size)
{
    struct error *const error = &recipe->gpu->error;
    if (!recipe->folder) {
        const char *const base = getenv("TMPDIR");
        recipe->folder = alloc_format("%s/cuemu-inputs-XXXXXX", base && *base ? base : "/tmp");
        if (!mkdtemp(recipe->folder)) {
            error_set(error, "cannot make %s: %s", recipe->folder, strerror(errno));
            recipe->failed = true;
        }
    }
    char *const path = alloc_format("%s/%u.bin", recipe->folder, ++recipe->file_count);
    recipe->failed = recipe->failed || !file_write(path, bytes, size, error);
    text_addf(out, "@%s", path);
    free(path);
}

static void add_pointer(struct recipe *recipe, struct text *out, const char *name,
                        const struct type *type, uint64_t address)
{
    const struct saved_region *const buffer = snapshot_find(&recipe->gpu->inputs, address);
    const uint64_t element = type->target->size ? type->target->size : 1;
    if (!buffer) {
        text_add(out, "null");
        if (address)
            recipe->caveat = "a pointer to no live buffer has become null";
        return;
    }
    const uint64_t offset = address - buffer->base;
    const char *const first_name = map_get(&recipe->names, buffer->base);
    if (first_name) {
        text_addf(out, offset ? "&%s+%" PRIu64 "B" : "&%s", first_name, offset);
        return;
    }
    if (offset == 0)
        map_put(&recipe->names, buffer->base, (void *)name);
    else
        recipe->caveat = "a buffer starts where its pointer points";
    const uint64_t count = (buffer->size - offset) / element;
    if (type->target->kind == TYPE_VOID)
        text_add(out, "(unsigned char)");
    if (buffer->bytes && count)
        add_file(recipe, out, buffer->bytes + offset, count * element);
    else
        text_addf(out, "empty:%" PRIu64, count);
    if (buffer->written)
        recipe->caveat = "bytes of a partly written buffer that were never written are now zeros";
}

static void add_value(struct recipe *recipe, struct text *out, const char *name,
                      const struct type *type, const unsigned char *bytes);

static void add_members(struct recipe *recipe, struct text *out, const char *name,
                        const struct type *type, const unsigned char *bytes)
{
    for (size_t i = 0; i < type->member_count; i++) {
        const struct type_member *const member = &type->members[i];
        if (!member->name) {
            add_members(recipe, out, name, member->type, bytes + member->offset);
        } else {
            char *const path = alloc_format("%s.%s", name, member->name);
            const uint64_t bits = value_get_bits(member, bytes);
            text_addf(out, "%s%s=", out->data[out->length - 1] == '{' ? "" : ",", member->name);
            add_value(recipe, out, intern(path), member->type,
                      member->bit_size ? (const unsigned char *)&bits : bytes + member->offset);
            free(path);
        }
        if (type->kind == TYPE_UNION && member->type->size == type->size)
            break;
    }
}

static void add_value(struct recipe *recipe, struct text *out, const char *name,
                      const struct type *type, const unsigned char *bytes)
{
    if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE) {
        add_pointer(recipe, out, name, type, value_to_integer(type, bytes));
    } else if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) {
        text_add(out, "{");
        add_members(recipe, out, name, type, bytes);
        text_add(out, "}");
    } else if (type->kind == TYPE_BOOL || type->kind == TYPE_INTEGER || type->kind == TYPE_ENUM) {
        value_text_format(out, type, bytes, NULL,
                          &(struct value_style){.format = type->is_signed ? 'd' : 'u'});
    } else if (type_is_scalar(type)) {
        const size_t start = out->length;
        value_text_format(out, type, bytes, NULL, NULL);
        /* PTX's .b32 would take a 2 for an integer. */
        if (recipe->is_ptx && !out->data[start + strspn(out->data + start, "-0123456789")])
            text_add(out, ".0");
    } else {
        add_file(recipe, out, bytes, type->size);
    }
}

static void add_setting(struct recipe *recipe, const char *flag, const char *name,
                        const struct type *type, const void *bytes)
{
    struct text setting = {0};
    text_addf(&setting, "%s=", name);
    add_value(recipe, &setting, name, type, bytes);
    words_quote(&recipe->command, flag);
    words_quote(&recipe->command, setting.data);
    text_free(&setting);
}

static void add_inputs(struct recipe *recipe)
{
    const struct cuemu *const gpu = recipe->gpu;
    const struct kernel *const kernel = gpu->launch.config.kernel;
    for (unsigned i = 0; !recipe->failed && i < kernel->info->parameter_count; i++) {
        const struct type *const declared = type_of_parameter(kernel, i);
        recipe->is_ptx = declared && type_is_ptx(declared);
        if (declared)
            add_setting(recipe, "--arg", kernel->info->parameters[i].name, gpu->launch.types[i],
                        gpu->launch.args[i]);
        else
            recipe->failed = !FAIL(&recipe->gpu->error, "the kernel has no debug information");
    }
    for (size_t i = 0; i < gpu->inputs.count; i++) {
        const struct saved_region *const saved = &gpu->inputs.regions[i];
        const struct cuemu_variable *const variable = saved->variable;
        /* A variable that lives in its image has no first value left to compare with. */
        if (variable && saved->bytes &&
            (!variable->image || variable->address == (uintptr_t)variable->image ||
             memcmp(saved->bytes, variable->image, saved->size) != 0))
            add_setting(recipe, "--const", variable->name, type_of_variable(variable),
                        saved->bytes);
    }
}

static void add_target(struct recipe *recipe)
{
    const struct prepared *const launch = &recipe->gpu->launch;
    const struct cuemu_unit *const unit = launch->config.kernel->unit;
    char *const source =
        render_source_path((struct place){.file = unit->file, .directory = unit->directory});
    const char *const target = launch->library->handle ? launch->library->path : source;
    char *const real = realpath(target, NULL);
    words_quote(&recipe->command, real ? real : target);
    if (!launch->library->handle)
        recipe->caveat = "add the -I and -D flags that the source needs";
    free(real);
    free(source);
    const struct cuemu_kernel *const info = launch->config.kernel->info;
    words_quote(&recipe->command, "--kernel");
    words_quote(&recipe->command,
                library_find_kernel(launch->library, info->name, NULL) ? info->name : info->symbol);
}

static void add_extent(struct text *command, const char *flag, struct xyz size)
{
    text_addf(command, " %s %u", flag, size.x);
    if (size.y != 1 || size.z != 1)
        text_addf(command, ",%u", size.y);
    if (size.z != 1)
        text_addf(command, ",%u", size.z);
}

static void add_launch(struct recipe *recipe)
{
    const struct cuemu *const gpu = recipe->gpu;
    add_extent(&recipe->command, "--grid", gpu->launch.config.grid);
    add_extent(&recipe->command, "--block", gpu->launch.config.block);
    if (gpu->launch.config.cluster.x)
        add_extent(&recipe->command, "--cluster", gpu->launch.config.cluster);
    if (gpu->launch.config.shared_bytes)
        text_addf(&recipe->command, " --shmem %" PRIu64, gpu->launch.config.shared_bytes);
    if (gpu->launch.config.shared_opt_in_bytes)
        text_addf(&recipe->command, " --max-shmem %" PRIu64,
                  gpu->launch.config.shared_opt_in_bytes);
    if (gpu->launch.config.cooperative)
        text_add(&recipe->command, " --cooperative");
    struct options options = gpu->options;
    options.device.seed = gpu->launch.seed;
    options.capability_given = options.device.capability->number != DEFAULT_CAPABILITY ||
                               library_arch(gpu->launch.library, NULL) != DEFAULT_CAPABILITY;
    char *const flags = options_format(&options);
    text_addf(&recipe->command, "%s%s", *flags ? " " : "", flags);
    free(flags);
}

const char *cuemu_debug_command(struct cuemu *gpu)
{
    if (!gpu->inputs.is_taken) {
        error_set(&gpu->error, "no launch's inputs have been kept");
        return NULL;
    }
    struct recipe recipe = {.gpu = gpu};
    char *const program = api_program();
    words_quote(&recipe.command, program);
    free(program);
    words_quote(&recipe.command, "debug");
    add_target(&recipe);
    add_launch(&recipe);
    add_inputs(&recipe);
    if (recipe.caveat)
        text_addf(&recipe.command, "  # %s", recipe.caveat);
    free(gpu->command);
    gpu->command = recipe.failed ? NULL : text_take(&recipe.command);
    text_free(&recipe.command);
    map_free(&recipe.names, NULL);
    free(recipe.folder);
    return gpu->command;
}
