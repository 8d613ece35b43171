#include "job/input_tape.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK_BYTES = 4096 };

bool input_tape_open(struct input_tape *tape, struct error *error)
{
    *tape = (struct input_tape){.start = -1, .source = -1, .record = -1};
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0)
        return true;
    if (S_ISREG(status.st_mode))
        tape->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (!S_ISFIFO(status.st_mode))
        return true;
    tape->source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    tape->record = memfd_create("input", MFD_CLOEXEC);
    return (tape->source >= 0 && tape->record >= 0) ||
           FAIL(error, "cannot record standard input: %s", strerror(errno));
}

/* splice moves bytes from the pipe to the record in one step, so a killed player loses none. */
__attribute__((noreturn)) static void play(const struct input_tape *tape, int out)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char chunk[CHUNK_BYTES];
    for (off_t at = 0;;) {
        ssize_t count = pread(tape->record, chunk, sizeof chunk, at);
        off_t end = at;
        if (count == 0 && splice(tape->source, NULL, tape->record, &end, sizeof chunk, 0) > 0)
            continue;
        if (count <= 0 || write(out, chunk, count) != count)
            _exit(0);
        at += count;
    }
}

bool input_tape_play(struct input_tape *tape, struct error *error)
{
    if (tape->start >= 0)
        lseek(STDIN_FILENO, tape->start, SEEK_SET);
    if (tape->source < 0)
        return true;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, "cannot replay standard input: %s", strerror(errno));
    tape->player = fork();
    if (tape->player == 0)
        play(tape, ends[1]);
    bool ok = (tape->player > 0 && dup2(ends[0], STDIN_FILENO) >= 0) ||
              FAIL(error, "cannot replay standard input: %s", strerror(errno));
    close(ends[0]);
    close(ends[1]);
    return ok;
}

void input_tape_stop(struct input_tape *tape)
{
    if (tape->player <= 0)
        return;
    kill(tape->player, SIGKILL);
    waitpid(tape->player, NULL, 0);
    tape->player = 0;
    dup2(tape->source, STDIN_FILENO);
}

void input_tape_close(struct input_tape *tape)
{
    input_tape_stop(tape);
    if (tape->source >= 0)
        close(tape->source);
    if (tape->record >= 0)
        close(tape->record);
}
