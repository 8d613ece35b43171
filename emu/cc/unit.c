#include "cc/unit.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/map.h"
#include "cc/cache.h"
#include "cc/line_markers.h"
#include "cc/ptx_source.h"
#include "cc/refuse_inputs.h"
#include "cc/rewrite.h"

static void add_compiler(const struct build *build, const struct unit *unit, enum side side,
                         struct words *command)
{
    if (side == SIDE_PLAIN)
        build_add_host_compiler(build, unit->language, command);
    else
        words_add(command,
                  language_is_c(unit->language) ? build->toolchain->cc : build->toolchain->cxx);
}

static void add_source(const struct unit *unit, struct words *command)
{
    const char *const file = unit->stand_in ? unit->stand_in : unit->source;
    WORDS_ADD(command, "-x", language_is_c(unit->language) ? "c" : "c++");
    words_addf(command, "%s%s", strchr("-@", *file) ? "./" : "", file);
}

/* Most flags are about a source's language, and PTX has been through that. */
static struct build with_own_flags(const struct build *build, const struct unit *unit)
{
    struct build own = *build;
    if (unit->language == LANGUAGE_PTX)
        own.flags = &unit->ptx_flags;
    return own;
}

static struct words preprocess_command(const struct build *build, const struct unit *unit,
                                       const struct pass *pass)
{
    const struct nvcc_flags *flags = build->flags;
    struct words command = {0};
    add_compiler(build, unit, pass->side, &command);
    gcc_flags_add_preprocessing(build, unit->language, pass->side, &command);
    if (pass->side == SIDE_PLAIN) {
        gcc_flags_add_compiling(build, unit->language, pass->side, &command);
        words_add(&command, "-w");
    }
    for (size_t i = 0; pass->side == SIDE_DEVICE && i < unit->ptx_headers.count; i++)
        WORDS_ADD(&command, "-include", unit->ptx_headers.items[i]);
    if (pass->dependency_file) {
        words_add_all(&command, &flags->dependencies);
        WORDS_ADD(&command, "-MF", pass->dependency_file, flags->dependency_target ? "-MT" : "-MQ",
                  flags->dependency_target ? flags->dependency_target : unit->target);
    }
    WORDS_ADD(&command, "-E", "-o", pass->file);
    add_source(unit, &command);
    return command;
}

static bool includes_kernel_header(const struct tokens *tokens)
{
    static const char ending[] = "cuemu/kernel.h\"";
    const size_t length = strlen(ending);
    for (size_t i = 0; i < tokens->count; i++) {
        struct span file = tokens->items[i].file;
        if (tokens->items[i].kind == TOKEN_MARKER && file.length >= length &&
            memcmp(file.start + file.length - length, ending, length) == 0)
            return true;
    }
    return false;
}

/* Taking a template's address instantiates it. */
static void add_instance(const char *name, struct text *text)
{
    if (!name || !strchr(name, '<'))
        return;
    text_addf(
        text,
        "# 1 \"--kernel\"\n__attribute__((used, visibility(\"default\"))) auto " CACHE_INSTANCE
        " = &%s;\n",
        name);
}

static bool write_pass(struct unit *unit, const struct pass *pass, const struct text *text,
                       struct error *error)
{
    unit->hash = hash_string(unit->hash, text_string(text));
    return file_write(pass->file, text_string(text), text->length, error);
}

/* Sets *again if the pass turns out to need other flags, and leaves its file alone then. */
static bool rewrite_tokens(const struct build *build, struct unit *unit, struct pass *pass,
                           struct tokens *tokens, bool *again, struct error *error)
{
    if (!refuse_inputs_check_includes(tokens, error))
        return false;
    if (pass->side == SIDE_PLAIN) {
        *again = unit->language == LANGUAGE_C && includes_kernel_header(tokens);
        pass->side = *again ? SIDE_DEVICE : SIDE_PLAIN;
        return true;
    }
    rewrite_columns(tokens);
    if (build->prototype)
        declarations_define_kernels(tokens);
    if (pass->side == SIDE_DEVICE && rewrite_ptx(tokens, &unit->ptx_headers)) {
        *again = true;
        return true;
    }
    if (unit->language == LANGUAGE_CUDA && !rewrite_launches(tokens, error))
        return false;
    rewrite_attribute_order(tokens);
    if (unit->language == LANGUAGE_CUDA)
        rewrite_device_code(tokens, pass->side == SIDE_HOST);
    struct text text = {0};
    tokens_write(tokens, &text);
    if (unit->language == LANGUAGE_CUDA)
        add_instance(build->instantiate, &text);
    bool ok = write_pass(unit, pass, &text, error);
    text_free(&text);
    return ok;
}

static char *users_file(const char *name, const void *context)
{
    const struct unit *const unit = context;
    return alloc_string(strcmp(name, unit->stand_in) == 0 ? unit->source : name);
}

static bool rewrite_file(const struct build *build, struct unit *unit, struct pass *pass,
                         bool *again, struct error *error)
{
    struct text text = {0};
    bool ok = file_read_text(pass->file, &text, error);
    if (unit->stand_in)
        line_markers_rename(&text, users_file, unit);
    if (unit->language == LANGUAGE_PTX) {
        ok = ok && write_pass(unit, pass, &text, error);
    } else {
        struct tokens tokens = tokens_read(text_string(&text), text.length, true);
        ok = ok && rewrite_tokens(build, unit, pass, &tokens, again, error);
        tokens_free(&tokens);
    }
    text_free(&text);
    return ok;
}

static void add_pass(struct build *build, struct unit *unit, enum side side)
{
    bool wants_dependencies =
        build->flags->dependencies.count && unit->target && unit->language != LANGUAGE_PTX;
    unit->passes[unit->pass_count++] =
        (struct pass){.side = side,
                      .file = build_file(build, ".i"),
                      .dependency_file = wants_dependencies ? build_file(build, ".d") : NULL};
}

static bool check_readable(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return FAIL(error, "cannot read '%s': %s", path, strerror(errno));
    return !S_ISDIR(status.st_mode) || FAIL(error, "'%s' is a folder, not a source file", path);
}

static bool make_stand_in(struct build *build, struct unit *unit, struct error *error)
{
    if (unit->language != LANGUAGE_PTX && build->prototype != PROTOTYPE_DECLARATIONS)
        return true;
    struct text source = {0}, made = {0};
    bool ok;
    if (unit->language == LANGUAGE_PTX)
        ok = ptx_source_translate(build, unit->source, &made, &unit->ptx_flags, error);
    else if ((ok = file_read_text(unit->source, &source, error)))
        declarations_extract(&source, build->ptx_kernel, &made);
    unit->stand_in = build_file(build, ".source");
    ok = ok && file_write(unit->stand_in, text_string(&made), made.length, error);
    text_free(&made);
    text_free(&source);
    return ok;
}

bool unit_prepare(struct build *build, struct unit *unit, struct error *error)
{
    return check_readable(unit->source, error) && make_stand_in(build, unit, error);
}

bool unit_preprocess(struct build *build, struct unit *unit, struct error *error)
{
    if (unit->language == LANGUAGE_CUDA && !build->device_only)
        add_pass(build, unit, SIDE_HOST);
    bool has_kernels = unit->language == LANGUAGE_CUDA || unit->language == LANGUAGE_PTX ||
                       (unit->language == LANGUAGE_C && build->is_library);
    add_pass(build, unit, has_kernels ? SIDE_DEVICE : SIDE_PLAIN);

    const struct build own = with_own_flags(build, unit);
    /* Only the last pass is ever repeated. */
    bool again = true;
    for (size_t first = 0; again; first = unit->pass_count - 1) {
        again = false;
        struct words commands[BUILD_MOST_COMMANDS];
        for (size_t i = first; i < unit->pass_count; i++)
            commands[i] = preprocess_command(&own, unit, &unit->passes[i]);
        if (!build_run(build, commands + first, unit->pass_count - first, "compile", unit->source,
                       error))
            return false;
        for (size_t i = first; i < unit->pass_count; i++)
            if (!rewrite_file(build, unit, &unit->passes[i], &again, error))
                return false;
    }
    return true;
}

/* Ordinary host code is compiled from its source, so that errors can point into macros. */
static struct words compile_command(const struct build *build, const struct unit *unit,
                                    const struct pass *pass, const char *object,
                                    const char *notes_stem)
{
    struct words command = {0};
    add_compiler(build, unit, pass->side, &command);
    gcc_flags_add_compiling(build, unit->language, pass->side, &command);
    if (build->flags->coverage) {
        WORDS_ADD(&command, "-dumpdir", "", "-dumpbase-ext", ".x", "-dumpbase");
        words_addf(&command, "%s.x", notes_stem);
    }
    /* The limits would reach only the first stage of a pipe. */
    if (unit->language == LANGUAGE_PTX)
        ptx_source_add_limits(&command);
    else
        words_add(&command, "-pipe");
    WORDS_ADD(&command, "-c", "-o", object);
    if (pass->side == SIDE_PLAIN) {
        gcc_flags_add_preprocessing(build, unit->language, pass->side, &command);
        add_source(unit, &command);
    } else {
        words_addf(&command, "-fplugin-arg-plugin-unit=%016" PRIx64, unit->hash);
        WORDS_ADD(&command, "-x", language_is_c(unit->language) ? "cpp-output" : "c++-cpp-output",
                  pass->file);
    }
    return command;
}

bool unit_compile(struct build *build, const struct unit *unit, const char *object,
                  const char *notes_stem, struct error *error)
{
    struct words commands[BUILD_MOST_COMMANDS], join = {0};
    const struct build own = with_own_flags(build, unit);
    WORDS_ADD(&join, "ld", "-r", "-o", object);
    for (size_t i = 0; i < unit->pass_count; i++) {
        char *half = unit->pass_count > 1 ? build_file(build, ".o") : alloc_string(object);
        commands[i] = compile_command(&own, unit, &unit->passes[i], half, notes_stem);
        words_add(&join, half);
        free(half);
    }
    bool ok = build_run(build, commands, unit->pass_count, "compile", unit->source, error) &&
              (unit->pass_count == 1 || build_run(build, &join, 1, "compile", unit->source, error));
    words_free(&join);
    return ok;
}

/* A header may be included on one side only, and make adds up the rules for one target. */
bool unit_dependencies(const struct unit *unit, struct text *rules, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < unit->pass_count && unit->passes[i].dependency_file; i++) {
        struct text rule = {0};
        ok = file_read_text(unit->passes[i].dependency_file, &rule, error);
        if (!text_ends_with(text_string(rules), text_string(&rule)))
            text_add(rules, text_string(&rule));
        text_free(&rule);
    }
    return ok;
}

void unit_free(struct unit *unit)
{
    for (size_t i = 0; i < unit->pass_count; i++) {
        free(unit->passes[i].file);
        free(unit->passes[i].dependency_file);
    }
    words_free(&unit->ptx_headers);
    free(unit->stand_in);
}
