#include "cc/nvcc_flags.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cc/nvcc_flag_table.h"
#include "cc/nvcc_lists.h"
#include "cc/refuse_inputs.h"

enum { DEEPEST_OPTIONS_FILE = 8 };

struct parser {
    struct nvcc_flags *flags;
    unsigned depth;
    char *last_arch;
    struct arch_choice architectures;
    bool chose_flushing, optimizes_device, has_thread_streams;
    struct error *error;
};

static bool parse_words(struct parser *parser, const char *const *words, size_t count);

enum language language_of(const char *path)
{
    if (text_ends_with(path, ".cu"))
        return LANGUAGE_CUDA;
    if (file_has_extension(path, ".ptx"))
        return LANGUAGE_PTX;
    if (text_ends_with(path, ".cpp") || text_ends_with(path, ".cc") ||
        text_ends_with(path, ".cxx") || text_ends_with(path, ".C"))
        return LANGUAGE_CXX;
    return text_ends_with(path, ".c") ? LANGUAGE_C : LANGUAGE_NONE;
}

enum language nvcc_flags_language(const struct nvcc_flags *flags, const char *input)
{
    if (*input == '-' || text_ends_with(input, ".o") || text_ends_with(input, ".a") ||
        text_ends_with(input, ".so"))
        return LANGUAGE_NONE;
    const enum language own = language_of(input);
    return flags->forced_language && own != LANGUAGE_PTX ? flags->forced_language : own;
}

static void set_string(char **field, const char *prefix, const char *value)
{
    free(*field);
    *field = alloc_format("%s%s", prefix, value);
}

static bool take_gencode(struct parser *parser, const char *value)
{
    const char *arch = strstr(value, "arch=");
    if (!arch)
        return FAIL(parser->error, "-gencode takes arch=compute_NN,code=sm_NN, not '%s'", value);
    arch += strlen("arch=");
    char *name = alloc_format("%.*s", (int)strcspn(arch, ",\""), arch);
    arch_offer(&parser->architectures, name);
    free(name);
    return true;
}

static bool take_boolean(struct parser *parser, const char *name, const char *value, bool *field)
{
    *field = strcmp(value, "true") == 0;
    return *field || strcmp(value, "false") == 0 ||
           FAIL(parser->error, "%s takes true or false, not '%s'", name, value);
}

static bool take_language(struct parser *parser, const char *value)
{
    static const char *const names[] = {
        [LANGUAGE_C] = "c", [LANGUAGE_CXX] = "c++", [LANGUAGE_CUDA] = "cu"};
    for (enum language language = LANGUAGE_C; language <= LANGUAGE_CUDA; language++) {
        if (strcmp(value, names[language]) == 0) {
            parser->flags->forced_language = language;
            return true;
        }
    }
    return FAIL(parser->error, "-x takes c, c++ or cu, not '%s'", value);
}

static void take_standard(struct nvcc_flags *flags, const char *value)
{
    set_string(strstr(value, "++") ? &flags->cxx_standard : &flags->c_standard, "-std=", value);
}

static void take_host_flag(struct nvcc_flags *flags, const char *flag)
{
    if (text_starts_with(flag, "-std="))
        take_standard(flags, flag + strlen("-std="));
    else if (text_starts_with(flag, "-Wl,") || strcmp(flag, "-rdynamic") == 0)
        words_add(&flags->linker, flag);
    else if (strcmp(flag, "-shared") == 0)
        flags->shared = true;
    else if (strcmp(flag, "--coverage") == 0)
        flags->coverage = true;
    else if (!text_starts_with(flag, "-flto"))
        words_add(&flags->host, flag);
}

/* nvcc hands these to a shell. */
static bool take_tool_flags(struct parser *parser, enum action action, const char *text)
{
    struct words words = {0};
    const bool ok = words_split(&words, text, parser->error);
    for (size_t i = 0; ok && i < words.count; i++) {
        if (action == HOST_FLAGS)
            take_host_flag(parser->flags, words.items[i]);
        else if (action == LINKER_FLAGS)
            WORDS_ADD(&parser->flags->linker, "-Xlinker", words.items[i]);
        else
            words_add(&parser->flags->archive, words.items[i]);
    }
    words_free(&words);
    return ok;
}

static bool take_library(struct parser *parser, const char *name)
{
    parser->flags->links_driver |= strcmp(name, "cuda") == 0;
    if (!text_starts_with(name, "cudart") && strcmp(name, "cuda") != 0 &&
        strcmp(name, "cudadevrt") != 0 && strcmp(name, "culibos") != 0)
        words_addf(&parser->flags->inputs, "-l%s", name);
    return refuse_inputs_check_library(name, parser->error);
}

static bool take_default_stream(struct parser *parser, const char *name, const char *value)
{
    parser->has_thread_streams = strcmp(value, "per-thread") == 0;
    return parser->has_thread_streams || strcmp(value, "legacy") == 0 ||
           strcmp(value, "null") == 0 ||
           FAIL(parser->error, "%s takes legacy, null or per-thread, not '%s'", name, value);
}

static bool check_stage_flags(struct parser *parser, const char *name, const char *value)
{
    return !(strstr(value, "fmad") || strstr(value, "ftz") || strstr(value, "prec")) ||
           FAIL(parser->error,
                "%s %s is not supported: it changes the arithmetic of one stage of nvcc. Use "
                "--fmad, --ftz, --prec-div or --prec-sqrt",
                name, value);
}

static bool take_options_file(struct parser *parser, const char *path)
{
    if (parser->depth == DEEPEST_OPTIONS_FILE)
        return FAIL(parser->error, "options files name each other in a circle: '%s'", path);
    struct text text = {0};
    bool ok = file_read_text(path, &text, parser->error);
    struct words words = {0};
    nvcc_lists_split_file(&words, text_string(&text));
    parser->depth++;
    ok = ok && parse_words(parser, (const char *const *)words.items, words.count);
    parser->depth--;
    words_free(&words);
    text_free(&text);
    return ok;
}

static void take_switch(struct nvcc_flags *flags, const struct nvcc_flag *flag, const char *name)
{
    switch (flag->action) {
    case SET_GOAL:
        flags->goal = flag->goal;
        break;
    case DEVICE_COMPILE:
        flags->goal = GOAL_OBJECTS;
        flags->relocatable = true;
        break;
    case LIST_DEPENDENCIES:
        flags->goal = GOAL_DEPENDENCIES;
        words_addf(&flags->dependencies, "%sD", name);
        break;
    case DEPENDENCY_FLAG:
        words_add(&flags->dependencies, name);
        break;
    case AS_GCC_FLAG:
        words_add(&flags->host, flag->gcc_flag ? flag->gcc_flag : name);
        break;
    default:
        flags->fast_math |= flag->action == FAST_MATH;
        flags->device_debug |= flag->action == DEVICE_DEBUG;
        flags->shared |= flag->action == SHARED;
        flags->coverage |= flag->action == COVERAGE;
        flags->embed_gpu |= flag->action == EMBED_GPU;
        flags->verbose |= flag->action == VERBOSE;
    }
}

static char **string_field(struct parser *parser, enum action action)
{
    switch (action) {
    case OUTPUT:
        return &parser->flags->output;
    case OUTPUT_FOLDER:
        return &parser->flags->output_folder;
    case HOST_COMPILER:
        return &parser->flags->host_compiler;
    case ARCHIVER:
        return &parser->flags->archiver;
    case DEPENDENCY_FILE:
        return &parser->flags->dependency_file;
    case DEPENDENCY_TARGET:
        return &parser->flags->dependency_target;
    case ARCH:
        return &parser->last_arch;
    default:
        return NULL;
    }
}

static bool take_value(struct parser *parser, enum action action, const char *name,
                       const char *value)
{
    struct nvcc_flags *flags = parser->flags;
    switch (action) {
    case AS_GCC_FLAG:
        words_addf(&flags->host, "%s=%s", name, value);
        return true;
    case OPTIMIZE:
        set_string(&flags->optimization, "-O", value);
        return true;
    case DEVICE_OPTIMIZE:
        parser->optimizes_device = true;
        return strcmp(value, "on") == 0 ||
               FAIL(parser->error, "%s takes on, not '%s'", name, value);
    case STANDARD:
        take_standard(flags, value);
        return true;
    case FORCE_LANGUAGE:
        return take_language(parser, value);
    case MACHINE:
        return strcmp(value, "64") == 0 ||
               FAIL(parser->error, "%s %s is not supported: cuemu builds 64-bit code only", name,
                    value);
    case GENCODE:
        return take_gencode(parser, value);
    case RELOCATABLE:
        return take_boolean(parser, name, value, &flags->relocatable);
    case FMAD:
        return take_boolean(parser, name, value, &flags->fmad);
    case FLUSH:
        parser->chose_flushing = true;
        return take_boolean(parser, name, value, &flags->flushes);
    case PRECISE_DIVISION:
        return take_boolean(parser, name, value, &flags->precise_division);
    case DEFAULT_STREAM:
        return take_default_stream(parser, name, value);
    default:
        if (string_field(parser, action))
            set_string(string_field(parser, action), "", value);
        return true;
    }
}

static bool take_path(struct parser *parser, enum action action, const char *name, const char *path)
{
    if (action == LIBRARY)
        return take_library(parser, path);
    if (action == OPTIONS_FILE)
        return take_options_file(parser, path);
    /* Makefiles name the CUDA toolkit's headers, and those must not win over cuemu's. */
    const bool is_toolkit = action == INCLUDE_FOLDER && refuse_inputs_is_toolkit_folder(path);
    WORDS_ADD(action == LIBRARY_FOLDER ? &parser->flags->linker : &parser->flags->preprocessor,
              is_toolkit ? "-idirafter" : name, path);
    return true;
}

static void remove_quotes(char *text)
{
    for (char *quote; (quote = strchr(text, '"'));)
        memmove(quote, quote + 1, strlen(quote));
}

static bool take_item(struct parser *parser, enum action action, const char *name, char *item)
{
    switch (action) {
    case MACRO:
        WORDS_ADD(&parser->flags->preprocessor, name, item);
        return true;
    case HOST_FLAGS:
    case LINKER_FLAGS:
    case ARCHIVER_FLAGS:
        return take_tool_flags(parser, action, item);
    case STAGE_FLAGS:
        return check_stage_flags(parser, name, item);
    default:
        remove_quotes(item);
        return take_path(parser, action, name, item);
    }
}

static bool take_list(struct parser *parser, enum action action, const char *name, const char *list)
{
    struct words items = {0};
    bool ok = nvcc_lists_split_value(&items, list, parser->error);
    for (size_t i = 0; ok && i < items.count; i++)
        ok = take_item(parser, action, name, items.items[i]);
    words_free(&items);
    return ok;
}

/* nvcc would want -Xcompiler before these, but they can mean nothing else. */
static bool is_host_flag(const char *word)
{
    static const char *const starts[] = {"-W",        "-f",       "-m",       "-g0",     "-g1",
                                         "-g2",       "-g3",      "-ggdb",    "-gdwarf", "-gsplit",
                                         "-gz",       "-gno-",    "-grecord", "-pipe",   "-pthread",
                                         "-pedantic", "-rdynamic"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(word, starts[i]))
            return true;
    return false;
}

/* One flag of the command line. */
struct flag_use {
    const struct nvcc_flag *flag; /* NULL if the table does not have it */
    const char *value;
    bool takes_next;
};

/* -O and -Werror have a value for nvcc, and may have none for GCC. */
static struct flag_use look_up(const char *word, const char *next)
{
    struct flag_use use = {0};
    use.flag = nvcc_flag_table_find(word, &use.value);
    if (strcmp(word, "-O") == 0 && !(next && strlen(next) == 1))
        use.value = "1";
    if (strcmp(word, "-Werror") == 0 && (!next || *next == '-' || strchr(next, '.')))
        use.value = "all-warnings";
    use.takes_next = use.flag && use.flag->takes != NO_VALUE && !use.value;
    if (use.takes_next)
        use.value = next;
    return use;
}

size_t nvcc_flags_word_count(const char *word, const char *next)
{
    const struct flag_use use = look_up(word, next);
    return use.flag || is_host_flag(word) ? 1 + use.takes_next : 0;
}

static bool take_unlisted_flag(struct parser *parser, const char *word)
{
    if (!is_host_flag(word))
        return FAIL(parser->error,
                    "unknown flag '%s'; `cuemu cc --help` lists the flags, and "
                    "-Xcompiler passes one on to GCC",
                    word);
    take_host_flag(parser->flags, word);
    if (text_starts_with(word, "-W") && !strchr(word, ','))
        words_add(&parser->flags->c_warnings, word);
    return true;
}

static void keep_for_gpu(struct nvcc_flags *flags, const char *word, const struct flag_use *use)
{
    if (use->takes_next)
        words_addf(&flags->gpu, "%s=%s", word, use->value);
    else
        words_add(&flags->gpu, word);
}

static bool parse_flag(struct parser *parser, const char *word, const struct flag_use *use)
{
    const struct nvcc_flag *const flag = use->flag;
    if (!flag)
        return take_unlisted_flag(parser, word);
    if (flag->action == REFUSE)
        return FAIL(parser->error, "%s is not supported: %s", word, flag->reason);
    if (use->takes_next && !use->value)
        return FAIL(parser->error, "%s needs a value", word);
    if (flag->is_for_gpu)
        keep_for_gpu(parser->flags, word, use);

    char *name = alloc_format("%.*s", (int)strcspn(flag->names + 1, " "), flag->names + 1);
    bool ok = true;
    if (flag->takes == NO_VALUE)
        take_switch(parser->flags, flag, name);
    else if (flag->takes == ONE_VALUE)
        ok = take_value(parser, flag->action, name, use->value);
    else
        ok = take_list(parser, flag->action, name, use->value);
    free(name);
    return ok;
}

static bool parse_words(struct parser *parser, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words_add(&parser->flags->given, words[i]);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (*words[i] == '-') {
            const struct flag_use use = look_up(words[i], i + 1 < count ? words[i + 1] : NULL);
            ok = parse_flag(parser, words[i], &use);
            i += use.takes_next;
        } else if (*words[i] == '@' && access(words[i], F_OK) != 0) {
            ok = take_options_file(parser, words[i] + 1);
        } else { /* GCC would take a leading @ for a file of flags. */
            words_addf(&parser->flags->inputs, "%s%s", *words[i] == '@' ? "./" : "", words[i]);
        }
    }
    return ok;
}

static bool parse_variable(struct parser *parser, const char *name)
{
    const char *const text = getenv(name);
    struct words words = {0};
    nvcc_lists_split_variable(&words, text ? text : "");
    const bool ok = parse_words(parser, (const char *const *)words.items, words.count) ||
                    FAIL(parser->error, "%s: %s", name, parser->error->message);
    words_free(&words);
    return ok;
}

/* What depends on several flags, or on the last of a kind. */
static bool resolve_dependent_flags(struct parser *parser)
{
    struct nvcc_flags *flags = parser->flags;
    flags->flushes |= flags->fast_math && !parser->chose_flushing;
    flags->fmad &= !flags->device_debug || parser->optimizes_device;
    if (parser->has_thread_streams)
        words_add(&flags->preprocessor, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    if (parser->last_arch)
        arch_offer(&parser->architectures, parser->last_arch);
    return arch_choose(&parser->architectures, &flags->arch, parser->error);
}

bool nvcc_flags_parse(struct nvcc_flags *flags, const char *const *words, size_t count,
                      struct error *error)
{
    *flags = (struct nvcc_flags){.fmad = true};
    struct parser parser = {.flags = flags, .error = error};
    const bool ok =
        parse_variable(&parser, "NVCC_PREPEND_FLAGS") && parse_words(&parser, words, count) &&
        parse_variable(&parser, "NVCC_APPEND_FLAGS") && resolve_dependent_flags(&parser);
    free(parser.last_arch);
    return ok;
}

void nvcc_flags_free(struct nvcc_flags *flags)
{
    struct words *lists[] = {&flags->inputs, &flags->preprocessor, &flags->host,
                             &flags->linker, &flags->dependencies, &flags->gpu,
                             &flags->given,  &flags->c_warnings,   &flags->archive};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        words_free(lists[i]);
    char *strings[] = {flags->output,          flags->output_folder,     flags->host_compiler,
                       flags->c_standard,      flags->cxx_standard,      flags->optimization,
                       flags->dependency_file, flags->dependency_target, flags->archiver};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
}
