#include "cc/link.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void add_emulator(const struct build *build, struct words *command)
{
    const char *prefix = build->toolchain->prefix;
    words_addf(command, "%s/lib/libcuemu.so.0", prefix);
    WORDS_ADD(command, "-Xlinker", "-rpath", "-Xlinker");
    words_addf(command, "%s/lib", prefix);
}

bool link_output(const struct build *build, const struct words *inputs, bool only_c,
                 const char *output, struct error *error)
{
    const struct nvcc_flags *flags = build->flags;
    bool is_program = !build->is_library && !flags->shared;
    struct words command = {0};
    build_add_host_compiler(build, only_c ? LANGUAGE_C : LANGUAGE_CXX, &command);
    WORDS_ADD(&command, "-o", output, "-pthread");
    words_add_all(&command, &flags->host);
    words_add_all(&command, &flags->linker);
    if (flags->coverage)
        words_add(&command, "--coverage");
#ifdef __SANITIZE_ADDRESS__
    if (is_program) /* A sanitized emulator needs these to be loaded before it. */
        words_add(&command, "-fsanitize=address,undefined");
#elif defined(__SANITIZE_THREAD__)
    if (is_program)
        words_add(&command, "-fsanitize=thread");
#endif
    if (is_program) /* First, so that it runs before the program's own constructors. */
        words_addf(&command, "%s/lib/cuemu/start.o", build->toolchain->prefix);
    else /* A kernel may well have the name of a function in the process that loads it. */
        WORDS_ADD(&command, "-shared",
                  flags->shared && !only_c ? "-Wl,-Bsymbolic-functions" : "-Wl,-Bsymbolic");
    words_add_all(&command, inputs);
    /* A kernel library finds the emulator in whichever process loads it. */
    if (is_program || (flags->shared && !only_c))
        add_emulator(build, &command);
    if (!only_c && flags->host_compiler)
        words_add(&command, "-lstdc++");
    words_add(&command, "-lm");
    return build_run(build, &command, 1, "link", flags->output ? flags->output : "the program",
                     error);
}

bool link_archive(const struct build *build, const struct words *objects, const char *output,
                  struct error *error)
{
    if (unlink(output) != 0 && errno != ENOENT)
        return FAIL(error, "cannot replace '%s': %s", output, strerror(errno));
    struct words command = {0};
    WORDS_ADD(&command, build->flags->archiver ? build->flags->archiver : "ar", "-qcs");
    words_add_all(&command, &build->flags->archive);
    words_add(&command, output);
    for (size_t i = 0; i < objects->count; i++)
        if (*objects->items[i] != '-')
            words_add(&command, objects->items[i]);
    return build_run(build, &command, 1, "write", output, error);
}

bool link_device_code(const struct build *build, const char *output, struct error *error)
{
    struct words command = {0};
    WORDS_ADD(&command, build->toolchain->cc, "-c", "-x", "c", "/dev/null", "-o", output);
    return build_run(build, &command, 1, "write", output, error);
}
