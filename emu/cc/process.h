/* process.h - running another program, never through a shell. */
#ifndef CUEMU_CC_PROCESS_H
#define CUEMU_CC_PROCESS_H

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

/* An argument vector that owns its strings. Start from {0}. A NULL follows the last item. */
struct words {
    char **items;
    size_t count;
};

void words_add(struct words *words, const char *word);
__attribute__((format(printf, 2, 3))) void words_addf(struct words *words, const char *format, ...);
__attribute__((sentinel)) void words_add_list(struct words *words, ...);
void words_add_all(struct words *words, const struct words *more);
void words_free(struct words *words);

#define WORDS_ADD(words, ...) words_add_list(words, __VA_ARGS__, NULL)

/* Appends the words as one would type them in a shell, for showing to the user. */
void words_quote(const struct words *words, struct text *text);

/* Fill in the first members and leave the rest zero. */
struct process {
    const struct words *command; /* its first word is looked for on PATH */
    const struct words *setenv;  /* NAME=VALUE, on top of this process's environment; or NULL */
    struct text *out, *err;      /* what it prints is appended; NULL leaves the stream as ours */
    int status;                  /* once it has ended: its exit status, or 128 plus the signal */

    pid_t pid;
    int out_file, err_file;
};

/* These fail only if the program could not be run; how it fared is in `status`.
 * Several processes may run at once. Each that has started must be waited for. */
bool process_start(struct process *process, struct error *error);
bool process_wait(struct process *process, struct error *error);
bool process_run(struct process *process, struct error *error);

#endif
