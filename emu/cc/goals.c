#include "cc/goals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cc/link.h"
#include "cc/nvcc.h"
#include "cc/refuse_inputs.h"
#include "cc/unit.h"

static char *with_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(basename(path), '.');
    return alloc_format("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, suffix);
}

static char *output_path(const struct nvcc_flags *flags, const char *otherwise)
{
    const char *name = flags->output ? flags->output : otherwise;
    if (flags->output_folder && *name != '/')
        return alloc_format("%s/%s", flags->output_folder, name);
    return alloc_format("%s%s", strchr("-@", *name) ? "./" : "", name);
}

static bool write_or_print(const char *path, const struct text *text, struct error *error)
{
    if (path)
        return file_write(path, text_string(text), text->length, error);
    fwrite(text_string(text), 1, text->length, stdout);
    return fflush(stdout) == 0 || FAIL(error, "cannot write to standard output");
}

/* Where a source's object would be without a link: its dependencies and notes are named after it.
 */
static char *object_name(const struct nvcc_flags *flags, const char *source)
{
    char *name = with_suffix(basename(source), ".o");
    char *path;
    if (flags->goal == GOAL_OBJECTS) {
        path = output_path(flags, name);
    } else {
        char *output = output_path(flags, "a.out");
        int folder_length = flags->goal == GOAL_DEPENDENCIES ? 0 : basename(output) - output;
        path = alloc_format("%.*s%s", folder_length, output, name);
        free(output);
    }
    free(name);
    return path;
}

static bool write_own_dependencies(const struct unit *unit, struct error *error)
{
    struct text rules = {0};
    char *path = with_suffix(unit->target, ".d");
    bool ok = unit_dependencies(unit, &rules, error) &&
              (!rules.length || file_write(path, text_string(&rules), rules.length, error));
    free(path);
    text_free(&rules);
    return ok;
}

struct products {
    struct words link_inputs;
    struct text text; /* preprocessed source, or dependencies that share one file */
    bool only_c;
};

static bool finish_unit(struct build *build, const struct unit *unit, struct products *products,
                        struct error *error)
{
    const struct nvcc_flags *flags = build->flags;
    if (flags->goal == GOAL_PREPROCESS)
        return file_read_text(unit->passes[unit->pass_count - 1].file, &products->text, error);
    if (flags->goal == GOAL_DEPENDENCIES)
        return unit_dependencies(unit, &products->text, error);

    char *object =
        flags->goal == GOAL_OBJECTS ? alloc_string(unit->target) : build_file(build, ".o");
    char *notes_stem = with_suffix(unit->target, "");
    bool ok = unit_compile(build, unit, object, notes_stem, error) &&
              (flags->dependency_file ? unit_dependencies(unit, &products->text, error)
                                      : write_own_dependencies(unit, error));
    words_add(&products->link_inputs, object);
    free(notes_stem);
    free(object);
    return ok;
}

static bool take_input(struct build *build, const char *input, struct products *products,
                       struct error *error)
{
    enum language language = nvcc_flags_language(build->flags, input);
    products->only_c &= language_is_c(language) || *input == '-';
    if (language == LANGUAGE_NONE) {
        words_add(&products->link_inputs, input);
        return true;
    }
    char *target = object_name(build->flags, input);
    struct unit unit = {.source = input, .language = language, .target = target};
    bool ok = unit_prepare(build, &unit, error) && unit_preprocess(build, &unit, error) &&
              finish_unit(build, &unit, products, error);
    unit_free(&unit);
    free(target);
    return ok;
}

static bool embed_gpu_code(const struct build *build, const char *output, struct error *error)
{
    const struct nvcc_flags *flags = build->flags;
    struct words sources = {0};
    for (size_t i = 0; i < flags->inputs.count; i++)
        if (*flags->inputs.items[i] != '-')
            words_add(&sources, flags->inputs.items[i]);
    char *include_directory = alloc_format("%s/include", build->toolchain->prefix);
    struct nvcc_build request = {
        .sources = (const char *const *)sources.items,
        .source_count = sources.count,
        .flags = flags,
        .include_directory = include_directory,
        .is_program = !build->is_library,
        .verbose = flags->verbose,
    };
    struct gpu_code code = {0};
    const bool ok =
        nvcc_compile(&request, NULL, &code, error) && gpu_code_embed(&code, output, error);
    gpu_code_free(&code);
    if (!ok) /* Otherwise make would take it for finished. */
        remove(output);
    free(include_directory);
    words_free(&sources);
    return ok;
}

static bool write_products(const struct build *build, const struct products *products,
                           const char *output, struct error *error)
{
    const struct nvcc_flags *flags = build->flags;
    if (flags->goal == GOAL_PREPROCESS ||
        (flags->goal == GOAL_DEPENDENCIES && !flags->dependency_file))
        return write_or_print(flags->output ? output : NULL, &products->text, error);
    if (products->text.length && !file_write(flags->dependency_file, text_string(&products->text),
                                             products->text.length, error))
        return false;
    switch (flags->goal) {
    case GOAL_ARCHIVE:
        return link_archive(build, &products->link_inputs, output, error);
    case GOAL_DEVICE_LINK:
        return link_device_code(build, output, error);
    case GOAL_LINK:
        return link_output(build, &products->link_inputs, products->only_c, output, error) &&
               (!flags->embed_gpu || embed_gpu_code(build, output, error));
    default:
        return true;
    }
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool is_header(const char *path)
{
    return text_ends_with(path, ".h") || text_ends_with(path, ".cuh") ||
           text_ends_with(path, ".hpp");
}

static bool check_input(const struct nvcc_flags *flags, const char *input, struct error *error)
{
    return refuse_inputs_check_file(input, error) &&
           (nvcc_flags_language(flags, input) || !is_header(input) ||
            FAIL(error, "'%s' is a header; leave it out, or compile it with -x cu", input));
}

static bool check_output(const struct nvcc_flags *flags, const char *flag, const char *output,
                         struct error *error)
{
    for (size_t i = 0; i < flags->inputs.count; i++)
        if (is_same_file(flags->inputs.items[i], output))
            return FAIL(error, "the output would overwrite the input '%s'; give %s another name",
                        flags->inputs.items[i], flag);
    return !(language_of(output) || is_header(output)) ||
           FAIL(error, "the output '%s' is named like a source file; give %s another name", output,
                flag);
}

static bool check_request(const struct nvcc_flags *flags, const char *output, struct error *error)
{
    size_t files = 0, sources = 0, ptx_files = 0;
    for (size_t i = 0; i < flags->inputs.count; i++) {
        const char *input = flags->inputs.items[i];
        if (!check_input(flags, input, error))
            return false;
        files += *input != '-';
        ptx_files += language_of(input) == LANGUAGE_PTX;
        sources += nvcc_flags_language(flags, input) != LANGUAGE_NONE;
    }
    bool needs_source = flags->goal == GOAL_OBJECTS || flags->goal == GOAL_PREPROCESS ||
                        flags->goal == GOAL_DEPENDENCIES;
    if (!(needs_source ? sources : files))
        return FAIL(
            error,
            "no .c, .cu, .cpp or .ptx file to compile; try `cuemu cc kernel.c -o kernel.so`");
    if (!check_output(flags, "-o", output, error) ||
        (flags->dependency_file && !check_output(flags, "-MF", flags->dependency_file, error)))
        return false;
    if (flags->goal == GOAL_OBJECTS && flags->output && sources > 1)
        return FAIL(error, "-c makes an object for each source, so -o cannot name them all");
    if (flags->goal == GOAL_LINK && !flags->shared && !text_ends_with(output, ".so") &&
        files == 1 && ptx_files == 1)
        return FAIL(error, "PTX has no main; make a kernel library of it with -o NAME.so");
    if (flags->embed_gpu && (flags->goal != GOAL_LINK || sources != files))
        return FAIL(error, "--gpu needs all the sources in the one command that links them");
    return true;
}

static bool print_cflags(const struct build *build, struct error *error)
{
    struct words cflags = {0};
    struct text line = {0};
    gcc_flags_add_cflags(build, &cflags);
    words_quote_all(&line, &cflags);
    text_add(&line, "\n");
    bool ok = write_or_print(NULL, &line, error);
    text_free(&line);
    words_free(&cflags);
    return ok;
}

static bool run_build(struct build *build, struct error *error)
{
    const struct nvcc_flags *flags = build->flags;
    if (flags->goal == GOAL_CFLAGS)
        return print_cflags(build, error);
    char *output = output_path(flags, flags->goal == GOAL_ARCHIVE       ? "a.a"
                                      : flags->goal == GOAL_DEVICE_LINK ? "a_dlink.o"
                                                                        : "a.out");
    build->is_library = flags->goal == GOAL_LINK && text_ends_with(output, ".so");
    struct products products = {.only_c = true};
    bool ok = check_request(flags, output, error);
    for (size_t i = 0; ok && i < flags->inputs.count; i++)
        ok = take_input(build, flags->inputs.items[i], &products, error);
    ok = ok && write_products(build, &products, output, error);
    words_free(&products.link_inputs);
    text_free(&products.text);
    free(output);
    return ok;
}

bool goals_build(const struct nvcc_flags *flags, struct error *error)
{
    struct build build = {.flags = flags};
    const bool ok = build_begin(&build, NULL, error) && run_build(&build, error);
    build_end(&build);
    return ok;
}
