#include "session/progress.h"

#include "report/render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_COLUMNS = 20, USUAL_COLUMNS = 80 };
static const double quiet_seconds = 1, redraw_seconds = 0.1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void progress_init(struct progress *progress)
{
    const char *const terminal = getenv("TERM");
    *progress = (struct progress){.on_terminal = isatty(STDERR_FILENO) &&
                                                 !(terminal && strcmp(terminal, "dumb") == 0)};
}

void progress_start(struct progress *progress)
{
    progress->started = progress->drawn = now();
}

static void add_time_left(struct text *line, double seconds)
{
    if (seconds < 100)
        text_addf(line, ", %.0f s left", seconds);
    else if (seconds < 100 * 60)
        text_addf(line, ", %.0f min left", seconds / 60);
    else
        text_addf(line, ", %.0f h left", seconds / 3600);
}

static size_t terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

void progress_update(struct progress *progress, const char *kernel, uint64_t done, uint64_t total)
{
    if (!progress->on_terminal || !total)
        return;
    const double time = now(), elapsed = time - progress->started;
    if (elapsed < quiet_seconds || time - progress->drawn < redraw_seconds)
        return;
    struct text line = {0};
    text_add(&line, "[");
    for (int column = 0; column < BAR_COLUMNS; column++)
        text_add(&line, column + 1 <= BAR_COLUMNS * ((double)done / (double)total) ? "#" : ".");
    text_addf(&line, "] %" PRIu64 "/%" PRIu64 " blocks", done, total);
    if (done)
        add_time_left(&line, elapsed * (double)(total - done) / (double)done);
    text_add(&line, "  ");
    render_safe(&line, kernel);
    fflush(stdout);
    /* A line that wraps could not be erased again. */
    fprintf(stderr, "\r%.*s\033[K", (int)terminal_columns() - 1, line.data);
    text_free(&line);
    progress->drawn = time;
    progress->is_shown = true;
}

void progress_erase(struct progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
