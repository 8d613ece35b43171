#include "gpu/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Waits for input. False at its end, and once the program has closed its side of the pipe. */
static bool read_more(struct replay *replay)
{
    struct pollfd files[] = {{.fd = replay->source, .events = POLLIN}, {.fd = replay->sink}};
    if (TEMP_FAILURE_RETRY(poll(files, 2, -1)) < 0 || files[1].revents)
        return false;
    char bytes[16384];
    ssize_t count = TEMP_FAILURE_RETRY(read(replay->source, bytes, sizeof bytes));
    if (count > 0)
        text_add_bytes(&replay->seen, bytes, count);
    return count > 0;
}

static void *feed(void *context)
{
    struct replay *replay = context;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* a program may end without reading: no SIGPIPE */
    for (size_t sent = 0; sent < replay->seen.length || read_more(replay);) {
        ssize_t count = write(replay->sink, replay->seen.data + sent, replay->seen.length - sent);
        if (count < 0)
            break;
        sent += count;
    }
    close(replay->sink);
    return NULL;
}

static bool run_fed(struct replay *replay, struct process *process, struct error *error)
{
    int ends[2];
    replay->source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    if (replay->source < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, "cannot pass on standard input: %s", strerror(errno));
    replay->sink = ends[1];
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    bool started = process_start(process, error);
    dup2(replay->source, STDIN_FILENO);

    pthread_t feeder;
    int failure = pthread_create(&feeder, NULL, feed, replay);
    if (failure)
        close(replay->sink);
    bool ok = started && process_wait(process, error);
    if (!failure)
        pthread_join(feeder, NULL);
    close(replay->source);
    return ok && (!failure || FAIL(error, "cannot pass on standard input: %s", strerror(failure)));
}

bool replay_run(struct replay *replay, struct process *process, struct error *error)
{
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode)))
        return run_fed(replay, process, error);
    off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    bool ok = process_run(process, error);
    if (start >= 0)
        lseek(STDIN_FILENO, start, SEEK_SET);
    return ok;
}
