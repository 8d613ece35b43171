/* Building with nvcc.
 *
 * nvcc hands its own arguments to a shell, so only plain words are among them. Each source is
 * included by a file with a plain name, and most flags travel in response files of GCC and the
 * linker.
 */
#include "cc/nvcc.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/process.h"
#include "base/temp_dir.h"
#include "cc/gcc_output.h"
#include "cc/ptx_source.h"
#include "module/capability.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct invocation {
    const struct nvcc_build *build;
    char *folder;
    char *directory; /* the current one */
    struct words command;
    struct text compiler_flags, linker_flags;
};

static const char *nvcc_program(void)
{
    const char *chosen = getenv("CUEMU_NVCC");
    return chosen && *chosen ? chosen : "nvcc";
}

static void add_response(struct text *file, const char *word)
{
    for (; *word; word++)
        text_addf(file, isalnum((unsigned char)*word) ? "%c" : "\\%c", *word);
    text_add(file, "\n");
}

static void add_responses(struct text *file, const struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        add_response(file, words->items[i]);
}

/* The linker's flags are kept as GCC takes them, and this file is read by the linker itself. */
static void add_linker_flags(struct text *file, const struct nvcc_flags *flags)
{
    for (size_t i = 0; i < flags->linker.count; i++) {
        const char *const flag = flags->linker.items[i];
        if (text_starts_with(flag, "-Wl,")) {
            char *const list = alloc_string(flag + strlen("-Wl,"));
            for (char *rest = list, *word; (word = strsep(&rest, ","));)
                add_response(file, word);
            free(list);
        } else if (strcmp(flag, "-Xlinker") != 0) {
            add_response(file, strcmp(flag, "-rdynamic") == 0 ? "--export-dynamic" : flag);
        }
    }
    for (size_t i = 0; i < flags->inputs.count; i++)
        if (*flags->inputs.items[i] == '-')
            add_response(file, flags->inputs.items[i]);
}

static void add_compiler_flags(struct text *file, const struct nvcc_flags *flags)
{
    add_responses(file, &flags->preprocessor);
    if (flags->optimization)
        add_response(file, flags->optimization);
    /* A dump is of the emulator's build. */
    for (size_t i = 0; i < flags->host.count; i++)
        if (!text_starts_with(flags->host.items[i], "-fdump-"))
            add_response(file, flags->host.items[i]);
}

static bool add_plain_flag(struct invocation *invocation, const char *flag, struct error *error)
{
    for (const char *at = flag; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("+-=_,./", *at))
            return FAIL(error, "the flag '%s' cannot be passed on to nvcc; leave it out", flag);
    words_add(&invocation->command, flag);
    return true;
}

static bool add_flags(struct invocation *invocation, struct error *error)
{
    const struct nvcc_flags *const flags = invocation->build->flags;
    add_compiler_flags(&invocation->compiler_flags, flags);
    add_linker_flags(&invocation->linker_flags, flags);
    bool ok = true;
    for (size_t i = 0; ok && i < flags->gpu.count; i++)
        ok = add_plain_flag(invocation, flags->gpu.items[i], error);
    if (!ok || !flags->cxx_standard)
        return ok;
    /* nvcc has no name for GNU's dialects, and allows their extensions anyway. */
    char *const standard = alloc_format("-std=c%s", strstr(flags->cxx_standard, "++"));
    ok = add_plain_flag(invocation, standard, error);
    free(standard);
    return ok;
}

static bool write_in_folder(const struct invocation *invocation, const char *name,
                            const struct text *text, struct error *error)
{
    char *path = alloc_format("%s/%s", invocation->folder, name);
    bool ok = file_write(path, text_string(text), text->length, error);
    free(path);
    return ok;
}

static bool add_source(struct invocation *invocation, size_t index, const char *instantiate,
                       struct error *error)
{
    const char *source = invocation->build->sources[index];
    const enum language given = nvcc_flags_language(invocation->build->flags, source);
    const char *language = given == LANGUAGE_CXX                                  ? "cpp"
                           : given == LANGUAGE_C && invocation->build->is_program ? "c"
                                                                                  : "cu";
    char *path = source[0] == '/' ? alloc_string(source)
                                  : alloc_format("%s/%s", invocation->directory, source);
    char *name = alloc_format("unit%zu.%s", index, language);
    struct text unit = {0};
    text_addf(&unit, strchr(path, '"') ? "#include <%s>\n" : "#include \"%s\"\n", path);
    if (instantiate)
        text_addf(&unit, "void *cuemu_instance = (void *)%s;\n", instantiate);
    words_addf(&invocation->command, "%s/%s", invocation->folder, name);
    bool ok = write_in_folder(invocation, name, &unit, error);
    text_free(&unit);
    free(name);
    free(path);
    return ok;
}

static bool write_invocation(struct invocation *invocation, unsigned capability,
                             const char *instantiate, struct error *error)
{
    const struct nvcc_build *build = invocation->build;
    struct words *command = &invocation->command;
    /* What these hold is among the flags already. */
    WORDS_ADD(command, "env", "NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS=");
    WORDS_ADD(command, nvcc_program(), "-w", "-Wno-deprecated-gpu-targets", "--extended-lambda",
              "--expt-relaxed-constexpr", "--keep", "--keep-dir", invocation->folder);
    /* With a suffix, -arch would also make PTX without it, which lacks that target's instructions.
     */
    const char *const suffix = build->flags->arch.suffix;
    if (*suffix)
        words_addf(command, "-gencode=arch=compute_%u%s,code=sm_%u%s", capability, suffix,
                   capability, suffix);
    else
        words_addf(command, "-arch=sm_%u", capability);
    words_addf(command, "-Xcompiler=@%s/compiler-flags", invocation->folder);
    if (build->source_count > 1)
        words_add(command, "-rdc=true");
    if (build->is_program)
        words_addf(command, "-Xlinker=@%s/linker-flags", invocation->folder);
    else
        words_add(command, "-fatbin");
    if (build->is_program && build->flags->links_driver)
        words_add(command, "-lcuda");
    /* No host code launches these kernels, so the device linker would drop them. */
    if (!build->is_program && build->source_count > 1)
        WORDS_ADD(command, "-dlink", "-Xnvlink=--ignore-host-info");
    words_add(command, "-o");
    words_addf(command, "%s/image", invocation->folder);

    add_response(&invocation->compiler_flags, "-I");
    add_response(&invocation->compiler_flags, build->include_directory);
    /* The host's half must round as it does in the emulator's build, on any processor. */
    add_response(&invocation->compiler_flags, "-ffp-contract=off");
    if (build->sources[0][0] != '/') {
        char *same_file_macro = alloc_format("-fmacro-prefix-map=%s/=", invocation->directory);
        add_response(&invocation->compiler_flags, same_file_macro);
        free(same_file_macro);
    }
    bool ok = add_flags(invocation, error) &&
              write_in_folder(invocation, "compiler-flags", &invocation->compiler_flags, error) &&
              write_in_folder(invocation, "linker-flags", &invocation->linker_flags, error);
    for (size_t i = 0; ok && i < build->source_count; i++)
        ok = add_source(invocation, i, i == 0 ? instantiate : NULL, error);
    return ok;
}

static bool ask_version(json_t *facts, struct error *error)
{
    struct words command = {0};
    struct text out = {0};
    WORDS_ADD(&command, nvcc_program(), "--version");
    struct process nvcc = {.command = &command, .out = &out};
    bool ok = process_run(&nvcc, error);
    if (ok) {
        const char *mark = strstr(text_string(&out), ", V");
        json_object_set_new(facts, "toolkit",
                            mark ? json_stringn(mark + 3, strspn(mark + 3, "0123456789."))
                                 : json_string("unknown"));
    } else {
        error_set(error,
                  "there is no nvcc to build the GPU's code (%s).\nPut the CUDA toolkit on PATH or "
                  "name nvcc in CUEMU_NVCC; or run 'cuemu cc --gpu' where it is installed, and "
                  "bring the result here",
                  error ? error->message : "");
    }
    text_free(&out);
    words_free(&command);
    return ok;
}

static bool lacks_driver(const struct nvcc_build *build, const char *messages)
{
    static const char start[] = "undefined reference to `cu";
    const char *const found = strstr(messages, start);
    return found && isupper((unsigned char)found[strlen(start)]) && !build->flags->links_driver;
}

static bool run_nvcc(const struct invocation *invocation, unsigned capability, struct error *error)
{
    struct text said = {0};
    if (invocation->build->verbose) {
        words_quote_all(&said, &invocation->command);
        fprintf(stderr, "%s\n", text_string(&said));
        text_free(&said);
    }
    struct process nvcc = {.command = &invocation->command, .out = &said, .err = &said};
    bool ok = process_run(&nvcc, error);
    gcc_output_show(&nvcc);
    if (ok && nvcc.status != 0 && strstr(text_string(&said), "Unsupported gpu architecture"))
        ok = FAIL(error,
                  "this nvcc cannot build for capability %u.%u; choose one that "
                  "'nvcc --list-gpu-arch' names",
                  capability / 10, capability % 10);
    else if (ok && nvcc.status != 0)
        ok = FAIL(error, "nvcc could not build '%s' for the GPU%s", invocation->build->sources[0],
                  lacks_driver(invocation->build, text_string(&said))
                      ? "; add -lcuda, since it calls the driver"
                      : "");
    text_free(&said);
    return ok;
}

/* A declaration in PTX starts its line with directives, and its name is the first other word. */
static void read_declaration(char *line, json_t *facts)
{
    const char *list = NULL;
    char *rest;
    if (line[strspn(line, " \t")] != '.')
        return;
    for (char *word; (word = strtok_r(line, " \t\r[;=(", &rest)); line = NULL) {
        if (strcmp(word, ".extern") == 0 || strcmp(word, ".func") == 0 ||
            strcmp(word, ".param") == 0)
            return;
        if (strcmp(word, ".entry") == 0)
            list = "kernels";
        else if (strcmp(word, ".global") == 0 || strcmp(word, ".const") == 0)
            list = "variables";
        else if (list && word[0] != '.' && !isdigit((unsigned char)word[0])) {
            json_array_append_new(json_object_get(facts, list), json_string(word));
            return;
        }
    }
}

/* It takes the text, which may be NULL. */
static void read_declarations(char *ptx, json_t *facts)
{
    for (char *rest = ptx, *line; (line = strsep(&rest, "\n"));)
        read_declaration(line, facts);
    free(ptx);
}

static void read_symbols(const struct invocation *invocation, size_t index, json_t *facts)
{
    char *path = alloc_format("%s/unit%zu.ptx", invocation->folder, index);
    read_declarations(file_read(path, NULL, NULL), facts); /* host code has none */
    free(path);
}

static bool read_results(const struct invocation *invocation, struct gpu_code *code,
                         struct error *error)
{
    for (size_t i = 0; i < invocation->build->source_count; i++)
        read_symbols(invocation, i, code->facts);
    size_t size;
    char *path = alloc_format("%s/image", invocation->folder),
         *image = file_read(path, &size, error);
    bool ok = image != NULL;
    if (ok)
        text_add_bytes(&code->image, image, size);
    free(image);
    free(path);
    return ok;
}

/* The driver compiles it, so that it needs no nvcc. */
static bool take_ptx(const struct nvcc_build *build, const char *path, struct gpu_code *code,
                     struct error *error)
{
    if (build->source_count > 1 || build->is_program)
        return FAIL(error, "--gpu takes '%s' only alone, and for a kernel library", path);
    struct words kernels = {0};
    struct arch target;
    const bool ok = ptx_source_survey(path, &kernels, &target, error) &&
                    ptx_source_read(path, &code->image, error);
    if (ok) {
        code->facts = json_pack("{s:s, s:i, s:[], s:[]}", "toolkit", "", "capability",
                                target.number, "kernels", "variables");
        read_declarations(alloc_string(text_string(&code->image)), code->facts);
    }
    for (size_t i = 0; ok && i < kernels.count; i++)
        json_array_append_new(json_object_get(code->facts, "kernels"),
                              json_string(kernels.items[i]));
    words_free(&kernels);
    return ok;
}

bool nvcc_compile(const struct nvcc_build *build, const char *instantiate, struct gpu_code *code,
                  struct error *error)
{
    if (build->source_count == 0)
        return FAIL(error, "--gpu needs the source files, since nvcc has to compile them");
    for (size_t i = 0; i < build->source_count; i++)
        if (language_of(build->sources[i]) == LANGUAGE_PTX)
            return take_ptx(build, build->sources[i], code, error);
    unsigned capability =
        build->flags->arch.number ? build->flags->arch.number : DEFAULT_CAPABILITY;
    code->facts = json_pack("{s:i, s:[], s:[]}", "capability", capability, "kernels", "variables");
    if (!ask_version(code->facts, error))
        return false;
    struct invocation invocation = {.build = build, .directory = getcwd(NULL, 0)};
    if (!invocation.directory)
        return FAIL(error, "cannot tell the current folder: %s", strerror(errno));
    invocation.folder = temp_dir_create(NULL, error);
    bool ok = invocation.folder && write_invocation(&invocation, capability, instantiate, error) &&
              run_nvcc(&invocation, capability, error) && read_results(&invocation, code, error);
    words_free(&invocation.command);
    text_free(&invocation.compiler_flags);
    text_free(&invocation.linker_flags);
    temp_dir_remove(invocation.folder);
    free(invocation.directory);
    return ok;
}
