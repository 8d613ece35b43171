#include "job/arguments.h"

#include "base/alloc.h"
#include "base/spelling.h"
#include "job/listing.h"
#include "job/ptx_argument.h"
#include "job/selection.h"
#include "job/type_layout.h"
#include "job/value.h"
#include "report/render.h"
#include "symbols/prototype.h"

#include <ctype.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum { SUGGESTED_AT_MOST = 1 << 24 };

struct arguments {
    struct value_reader reader;
    struct settings defaults;
    char *source_folder;
};

static void suggest_value(struct text *text, const struct type *type, uint64_t threads)
{
    uint64_t count;
    if (type_is_ptx(type) && ptx_argument_may_be_pointer(type)) {
        text_addf(text, "(float)zeros:%" PRIu64, threads);
    } else if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE) {
        enum scalar scalar;
        const struct type *target = type->target;
        bool is_input = target->is_const && !(target->kind == TYPE_POINTER) &&
                        (type_scalar(target, &scalar) || target->is_vector);
        if (target->kind == TYPE_FUNCTION)
            text_add(text, "null");
        else
            text_addf(text, "%s:%" PRIu64, is_input ? "random" : "zeros", threads);
    } else if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) {
        size_t member_count;
        struct type_member *members = type_named_members(type, &member_count);
        text_add(text, "{");
        for (size_t i = 0, end = 0; i < member_count; i++) {
            if (members[i].offset < end)
                continue; /* another member of its union has a value */
            end = members[i].offset + (members[i].bit_size ? 0 : members[i].type->size);
            text_addf(text, "%s%s=", i ? "," : "", members[i].name);
            suggest_value(text, members[i].type, members[i].bit_size ? 0 : threads);
        }
        text_add(text, "}");
        free(members);
    } else if (type->kind == TYPE_ARRAY) {
        type_innermost(type, &count);
        text_addf(text, "zeros:%" PRIu64, count);
    } else if (type->kind == TYPE_ENUM && type->enumerator_count > 0) {
        text_add(text, type->enumerators[0].name);
    } else {
        text_addf(text, "%" PRIu64, type->kind == TYPE_INTEGER && type->size >= 4 ? threads : 1);
    }
}

static void suggest_flag(struct text *text, const char *name, const struct type *type,
                         uint64_t threads)
{
    struct text setting = {0};
    text_addf(&setting, "%s=", name);
    suggest_value(&setting, type, threads);
    text_add(text, " --arg");
    words_quote(text, setting.data);
    text_free(&setting);
}

static bool read_defaults(struct arguments *arguments, struct error *error)
{
    const struct job *job = arguments->reader.job;
    const char *text = listing_defaults(job->library, job->kernel);
    if (!text)
        return true;
    struct words words = {0};
    bool ok = words_split(&words, text, error);
    for (size_t i = 0; ok && i < words.count; i++)
        ok = settings_add(&arguments->defaults, words.items[i]) ||
             FAIL(error, "'%s' is not NAME=VALUE", words.items[i]);
    words_free(&words);
    char *source = render_source_path(
        (struct place){.file = job->kernel->info->file, .directory = job->kernel->unit->directory});
    arguments->source_folder = source ? alloc_string(dirname(source)) : NULL;
    free(source);
    return ok || FAIL(error, "CUEMU_DEFAULTS of %s: %s", job->kernel->info->name, error->message);
}

/* The last one with the name, so that a later flag overrides an earlier one. */
static const struct setting *find_setting(const struct settings *settings, const char *name)
{
    for (size_t i = settings->count; i-- > 0;)
        if (strcmp(settings->items[i].name, name) == 0)
            return &settings->items[i];
    return NULL;
}

static bool is_parameter(const struct job *job, const char *name)
{
    for (unsigned i = 0; i < job->kernel->info->parameter_count; i++)
        if (strcmp(job->buffers[i].name, name) == 0)
            return true;
    return false;
}

static bool has_ptx_parameter(const struct job *job)
{
    for (unsigned i = 0; i < job->kernel->info->parameter_count; i++)
        if (type_is_ptx(job->buffers[i].type))
            return true;
    return false;
}

static bool check_names(const struct job *job, struct error *error)
{
    for (size_t i = 0; i < job->request->args.count; i++) {
        const char *name = job_parameter_name(job, job->request->args.items[i].name);
        if (is_parameter(job, name))
            continue;
        if (isdigit((unsigned char)*name))
            return FAIL(error, "%s has no parameter %s: positions count from 0\n  %s",
                        job->kernel->info->name, name, type_kernel_signature(job->kernel));
        if (library_find_variable(job->library, name, NULL))
            return FAIL(error, "'%s' is a variable, not a parameter; set it with --const %s=VALUE",
                        name, name);
        struct spelling spelling = {.word = name};
        for (size_t k = 0; k < job->buffer_count; k++)
            spelling_consider(&spelling, job->buffers[k].name);
        return FAIL(error, "%s has no parameter '%s'%s\n  %s%s", job->kernel->info->name, name,
                    spelling_suggestion(&spelling), type_kernel_signature(job->kernel),
                    has_ptx_parameter(job)
                        ? "\nPTX's parameters go by position, from 0; --prototype FILE reads their "
                          "names from the source."
                        : "");
    }
    return true;
}

static uint64_t suggested_count(const struct request *request)
{
    double threads = (double)request->grid.x * request->grid.y * request->grid.z *
                     request->block.x * request->block.y * request->block.z;
    return threads < 1 ? 1 : threads > SUGGESTED_AT_MOST ? SUGGESTED_AT_MOST : (uint64_t)threads;
}

static const struct setting *find_argument(const struct arguments *arguments, const char *name)
{
    const struct job *const job = arguments->reader.job;
    const struct settings *const given = &job->request->args;
    for (size_t i = given->count; i-- > 0;)
        if (strcmp(job_parameter_name(job, given->items[i].name), name) == 0)
            return &given->items[i];
    return find_setting(&arguments->defaults, name);
}

/* An empty struct, such as a functor or a tag, has only one value. */
static bool needs_value(const struct type *type)
{
    return type->kind != TYPE_STRUCT || type->member_count > 0;
}

static bool check_complete(const struct arguments *arguments, struct error *error)
{
    const struct job *job = arguments->reader.job;
    struct text names = {0}, flags = {0};
    size_t missing = 0;
    for (size_t i = 0; i < job->buffer_count; i++) {
        const struct buffer *parameter = &job->buffers[i];
        if (find_argument(arguments, parameter->name) || !needs_value(parameter->type))
            continue;
        text_addf(&names, "%s'%s'", missing++ ? ", " : "", parameter->name);
        char position[24];
        snprintf(position, sizeof position, "%zu", i);
        suggest_flag(&flags, has_ptx_parameter(job) ? position : parameter->name, parameter->type,
                     suggested_count(job->request));
    }
    if (missing > 0)
        error_set(error, "no value for the parameter%s %s of\n  %s\nAdd, for example:\n %s",
                  text_plural(missing), names.data, type_kernel_signature(job->kernel), flags.data);
    text_free(&names);
    text_free(&flags);
    return missing == 0;
}

static bool is_default(const struct arguments *arguments, const struct setting *setting)
{
    return find_setting(&arguments->defaults, setting->name) == setting;
}

static bool name_setting_in_error(const struct arguments *arguments, const char *flag,
                                  const struct setting *setting)
{
    struct error *error = arguments->reader.error;
    bool is_file = setting->value[0] == '@';
    return FAIL(error, "%s %s%s%.60s%s: %s",
                is_default(arguments, setting) ? "CUEMU_DEFAULTS" : flag, setting->name,
                is_file ? "" : "=", is_file ? "" : setting->value,
                !is_file && strlen(setting->value) > 60 ? "..." : "", error->message);
}

static bool read_argument(struct value_reader *reader, const char *text, struct buffer *parameter)
{
    return (!type_is_ptx(parameter->type) ||
            ptx_argument_choose_type(&parameter->type, &text, reader->error)) &&
           value_read_one(reader, text, parameter);
}

static bool read_parameter(struct arguments *arguments, unsigned index)
{
    struct value_reader *reader = &arguments->reader;
    struct buffer parameter = reader->job->buffers[index];
    const struct setting *setting = find_argument(arguments, parameter.name);
    reader->folder = setting && is_default(arguments, setting) ? arguments->source_folder : NULL;
    /* An empty struct has no size in C. */
    bool ok = !setting ? array_create(&parameter.initial, &(struct layout){"", .size = 1},
                                      parameter.type->size, reader->error)
                       : read_argument(reader, setting->value, &parameter) ||
                             name_setting_in_error(arguments, "--arg", setting);
    reader->job->buffers[index] = parameter;
    return ok;
}

static bool fill_variable(struct value_reader *reader, size_t index, const char *text)
{
    struct buffer *variable = &reader->job->buffers[index];
    struct buffer value = {.name = variable->name, .type = variable->type};
    size_t size = array_size(&variable->initial), count = variable->initial.count;
    bool is_single = variable->initial.is_single && text[0] != '(';
    /* The buffer that a pointer points to takes over the name, as it does from a parameter. */
    bool ok = (is_single ? value_read_one : value_read_buffer)(reader, text, &value);
    if (ok && array_size(&value.initial) > size)
        ok = FAIL(reader->error, "%s has room for %zu element%s, not %zu", value.name, count,
                  text_plural(count), value.initial.count);
    if (ok) {
        variable = &reader->job->buffers[index];
        buffer_insert(variable, 0, &value);
        variable->given_bytes = array_size(&value.initial);
    }
    buffer_free(&value);
    return ok;
}

static bool read_constant(struct arguments *arguments, const struct setting *setting)
{
    struct value_reader *reader = &arguments->reader;
    struct job *job = reader->job;
    const char *name = setting->name;
    const struct cuemu_variable *variable =
        library_find_variable(job->library, name, reader->error);
    if (!variable && is_parameter(job, name))
        return FAIL(reader->error,
                    "'%s' is a parameter, not a variable; set it with --arg %s=VALUE", name, name);
    if (variable &&
        (variable->flags & CUEMU_VARIABLE_CONST || variable->storage == CUEMU_STORAGE_READ_ONLY))
        return FAIL(reader->error,
                    "'%s' is const, so the compiler may have built its value into the code; "
                    "declare it __constant__ without const to set it",
                    name);
    size_t index;
    reader->folder = is_default(arguments, setting) ? arguments->source_folder : NULL;
    bool ok = variable && ptx_argument_check_variable(variable, setting->value, reader->error) &&
              selection_add_variable(job, variable, &index, reader->error) &&
              fill_variable(reader, index, setting->value);
    return ok || name_setting_in_error(arguments, "--const", setting);
}

static bool read_constants(struct arguments *arguments)
{
    const struct job *job = arguments->reader.job;
    const struct settings *given = &job->request->constants;
    for (size_t i = 0; i < arguments->defaults.count; i++) {
        const struct setting *setting = &arguments->defaults.items[i];
        if (is_default(arguments, setting) && !is_parameter(job, setting->name) &&
            !find_setting(given, setting->name) && !read_constant(arguments, setting))
            return false;
    }
    for (size_t i = 0; i < given->count; i++)
        if (find_setting(given, given->items[i].name) == &given->items[i] &&
            !read_constant(arguments, &given->items[i]))
            return false;
    return true;
}

/* Follows &name to a buffer, through any parameters that are themselves such pointers. */
static bool resolve_reference(const struct value_reader *reader, struct pointer_slot *slot,
                              size_t hops)
{
    struct job *job = reader->job;
    if (slot->target < FIRST_REFERENCE)
        return true;
    const struct reference *reference = &reader->references[slot->target - FIRST_REFERENCE];
    if (hops > reader->reference_count)
        return FAIL(reader->error, "%s points to itself; give one of the pointers a buffer",
                    reference->owner);
    size_t index;
    if (!selection_find_buffer(job, reference->name, &index, reader->error))
        return FAIL(reader->error, "%s=&%s: %s", reference->owner, reference->name,
                    reader->error->message);
    const struct buffer *named = &job->buffers[index];
    struct pointer_slot base = {.target = index};
    int64_t unit = (int64_t)named->initial.layout.size;
    if (named->role == BUFFER_PARAMETER) {
        if (named->type->kind != TYPE_POINTER || named->slot_count == 0)
            return FAIL(reader->error, "%s=&%s: %s has no buffer to point into", reference->owner,
                        reference->name, reference->name);
        base = named->slots[0];
        unit = named->type->target->size ? (int64_t)named->type->target->size : 1;
        if (!resolve_reference(reader, &base, hops + 1))
            return false;
    }
    if (__builtin_mul_overflow(reference->offset, reference->is_in_bytes ? 1 : unit, &unit) ||
        __builtin_add_overflow(base.target_offset, unit, &slot->target_offset))
        return FAIL(reader->error, "the offset of %s is too large", reference->owner);
    slot->target = base.target;
    if (job->buffers[base.target].role == BUFFER_ALLOCATION)
        job->buffers[base.target].is_read_only &= reference->is_to_const;
    return true;
}

static bool resolve_references(const struct value_reader *reader)
{
    const struct job *job = reader->job;
    for (size_t i = 0; i < job->buffer_count; i++)
        for (size_t k = 0; k < job->buffers[i].slot_count; k++)
            if (!resolve_reference(reader, &job->buffers[i].slots[k], 0))
                return false;
    return true;
}

static bool declare_parameters(struct job *job, struct error *error)
{
    const struct cuemu_kernel *info = job->kernel->info;
    for (unsigned i = 0; i < info->parameter_count; i++) {
        const struct type *type = type_of_parameter(job->kernel, i);
        if (!type || type->size != info->parameters[i].size)
            return FAIL(error,
                        "%s does not say what types the parameters of %s have; build it "
                        "with -g, and do not strip it",
                        job->request->target, info->name);
        *APPEND(job->buffers, job->buffer_count) = (struct buffer){
            .role = BUFFER_PARAMETER, .name = listing_parameter_name(job->kernel, i), .type = type};
    }
    return true;
}

/* The debugger and --print can then follow a pointer for which PTX has only a number. */
static void declare_ptx_parameters(struct job *job)
{
    for (unsigned i = 0; i < job->kernel->info->parameter_count; i++) {
        struct buffer *const parameter = &job->buffers[i];
        if (!type_is_ptx(type_of_parameter(job->kernel, i)))
            continue;
        if (parameter->type->kind == TYPE_POINTER && parameter->slot_count)
            parameter->type = type_pointer_to(job->buffers[parameter->slots[0].target].type);
        prototype_declare_parameter(job->kernel, i, parameter->type);
    }
}

bool arguments_read(struct job *job, struct error *error)
{
    struct arguments arguments = {.reader = {.job = job, .error = error}};
    bool ok = declare_parameters(job, error) && check_names(job, error) &&
              read_defaults(&arguments, error) && check_complete(&arguments, error);
    for (unsigned i = 0; ok && i < job->kernel->info->parameter_count; i++)
        ok = read_parameter(&arguments, i);
    ok = ok && read_constants(&arguments) && resolve_references(&arguments.reader);
    if (ok)
        declare_ptx_parameters(job);
    settings_free(&arguments.defaults);
    free(arguments.source_folder);
    free(arguments.reader.references);
    return ok;
}
