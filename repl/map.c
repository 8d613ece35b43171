/* map.c - the command that draws an expression's value in every thread, in the block's shape. */
#include "repl/commands.h"

#include "base/alloc.h"
#include "repl/geometry.h"
#include "repl/stop.h"
#include "report/paint.h"
#include "report/render.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum cell_state { CELL_VALUE, CELL_NEVER_WRITTEN, CELL_ABSENT, CELL_FAILED, CELL_STATE_COUNT };

struct cell {
    enum cell_state state;
    char *text;
    bool is_number;
    bool is_sampled; /* at another time than the present */
    double number;
};

struct drawing {
    struct cell *cells;
    struct xyz size;
    unsigned focus;
    int width; /* of a cell */
    double lowest, highest;
    size_t counts[CELL_STATE_COUNT];
    struct place sampled_at; /* its file is NULL unless a cell was */
    struct error failure;    /* the first */
};

/* Threads may be in other calls, so each is seen from its frame in the selected function. */
static void select_function(struct viewpoint *viewpoint, const struct frame *selected)
{
    for (size_t i = 0; selected && i < viewpoint->frames.count; i++) {
        if (viewpoint->frames.items[i].place.function == selected->place.function) {
            viewpoint->frame = &viewpoint->frames.items[i];
            return;
        }
    }
}

static struct cell evaluate_cell(struct viewpoint *viewpoint, struct expr *expr, char format,
                                 struct error *error)
{
    struct value value;
    struct text text = {0};
    if (!expr_evaluate(expr, &viewpoint->environment, &value, error) ||
        (type_is_scalar(value.type) && !value_load(&value, &viewpoint->environment, error)))
        return (struct cell){.state = viewpoint->frame ? CELL_FAILED : CELL_ABSENT};
    if (value.never_written)
        return (struct cell){.state = CELL_NEVER_WRITTEN};
    if (!viewpoint_format(viewpoint, &value, format, &text, error)) {
        text_free(&text);
        return (struct cell){.state = CELL_FAILED};
    }
    struct cell cell = {.text = text_take(&text), .is_number = type_is_scalar(value.type)};
    cell.number = cell.is_number ? value_as_double(&value) : 0;
    return cell;
}

static void add_cell(struct drawing *drawing, unsigned index, struct cell cell)
{
    static const char *const marks[] = {"", "?", "-", "!"};
    if (!cell.text)
        cell.text = alloc_string(marks[cell.state]);
    if ((int)strlen(cell.text) > drawing->width)
        drawing->width = (int)strlen(cell.text);
    if (cell.is_number && isfinite(cell.number)) {
        drawing->lowest = fmin(drawing->lowest, cell.number);
        drawing->highest = fmax(drawing->highest, cell.number);
    }
    drawing->counts[cell.state]++;
    drawing->cells[index] = cell;
}

static void fill(struct drawing *drawing, struct viewpoint *focus, struct expr *expr, char format)
{
    for (unsigned i = 0; i < geometry_count(drawing->size); i++) {
        struct viewpoint viewpoint;
        struct error error;
        viewpoint_open(&viewpoint, focus->debugger, (struct thread_id){focus->who.block, i},
                       SIZE_MAX);
        select_function(&viewpoint, focus->frame);
        struct cell cell = evaluate_cell(&viewpoint, expr, format, &error);
        if (!drawing->counts[CELL_FAILED] &&
            (cell.state == CELL_FAILED || cell.state == CELL_ABSENT))
            drawing->failure = error;
        add_cell(drawing, i, cell);
        viewpoint_close(&viewpoint);
    }
}

struct sampling {
    struct drawing *drawing;
    struct debugger *debugger;
    struct expr *expr;
    char format;
    struct place place;
    size_t awaited; /* absent threads that may yet come there */
};

static bool may_sample(void *context, const struct event *event)
{
    const struct sampling *sampling = context;
    if (event->who.block != sampling->debugger->focus.block ||
        sampling->drawing->cells[event->who.thread].state != CELL_ABSENT)
        return false;
    return event->kind == EVENT_EXIT ||
           (event->is_step && event->site->line == sampling->place.line &&
            event->site->function == sampling->place.function);
}

static bool sample(void *context, const struct event *event)
{
    struct sampling *sampling = context;
    struct drawing *drawing = sampling->drawing;
    if (event->kind != EVENT_EXIT) {
        struct viewpoint viewpoint;
        struct error error;
        viewpoint_open(&viewpoint, sampling->debugger, event->who, 2);
        struct cell cell = evaluate_cell(&viewpoint, sampling->expr, sampling->format, &error);
        viewpoint_close(&viewpoint);
        if (cell.state == CELL_FAILED && !drawing->counts[CELL_FAILED])
            drawing->failure = error;
        cell.is_sampled = true;
        drawing->sampled_at = sampling->place;
        drawing->counts[CELL_ABSENT]--;
        free(drawing->cells[event->who.thread].text);
        add_cell(drawing, event->who.thread, cell);
    }
    return --sampling->awaited > 0;
}

/* Threads that never wait run one after another, so the others' locals exist only at other times.
 */
static void sample_absent(struct sampling sampling)
{
    struct debugger *debugger = sampling.debugger;
    bool is_after_write = debugger->write.is_shown;
    sampling.awaited = sampling.drawing->counts[CELL_ABSENT];
    if (!sampling.awaited || sampling.drawing->cells[debugger->focus.thread].state == CELL_FAILED)
        return;
    debugger->write.is_shown = false;
    timeline_survey(&debugger->timeline, may_sample, sample, &sampling);
    debugger->write.is_shown = is_after_write;
}

/* From blue for the lowest to red for the highest, in colours that show on black and on white. */
static void paint_cell(struct text *out, const struct drawing *drawing, unsigned index)
{
    static const int ramp[] = {27, 33, 37, 35, 70, 142, 172, 166, 160};
    const size_t last = COUNT_OF(ramp) - 1;
    const struct cell *cell = &drawing->cells[index];
    double span = drawing->highest / 2 - drawing->lowest / 2;
    if (index == drawing->focus)
        paint(out, "4", true);
    if (cell->is_sampled)
        paint(out, "3", true);
    if (cell->state != CELL_VALUE)
        paint(out, "2", true);
    else if (cell->is_number && !isfinite(cell->number))
        paint(out, "1;35", true);
    else if (cell->is_number && span > 0)
        text_addf(out, "\033[38;5;%dm",
                  ramp[lround((cell->number / 2 - drawing->lowest / 2) / span * last)]);
}

static void draw_row(const struct drawing *drawing, const char *label, unsigned first,
                     unsigned count)
{
    bool colour = reply_has_colour();
    struct text out = {0};
    text_add(&out, label);
    for (unsigned i = first; i < first + count; i++) {
        text_addf(&out, "%*s", drawing->width + 1 - (int)strlen(drawing->cells[i].text), "");
        if (colour)
            paint_cell(&out, drawing, i);
        render_safe(&out, drawing->cells[i].text);
        paint(&out, PAINT_PLAIN, colour);
    }
    puts(text_string(&out));
    text_free(&out);
}

static int digits(unsigned number)
{
    return snprintf(NULL, 0, "%u", number);
}

/* A power of two, so that rows line up with warps. */
static unsigned cells_per_row(const struct drawing *drawing, int label_width)
{
    unsigned room = ((int)reply_columns() > label_width ? reply_columns() - label_width : 0) /
                    (drawing->width + 1);
    unsigned count = WARP_SIZE;
    if (drawing->size.x <= room && drawing->size.y > 1)
        return drawing->size.x;
    while (count > 1 && count > room)
        count /= 2;
    return count;
}

static void draw_line(const struct drawing *drawing, unsigned first)
{
    unsigned length = drawing->size.x;
    int label_width = digits(length - 1);
    unsigned per_row = cells_per_row(drawing, label_width + 3);
    for (unsigned x = 0; x < length; x += per_row) {
        struct label label;
        snprintf(label.text, sizeof label.text, "x=%-*u:", label_width, x);
        draw_row(drawing, label.text, first + x, length - x < per_row ? length - x : per_row);
    }
}

/* A plane too wide for the terminal is cut into strips, each with all its rows. */
static void draw_plane(const struct drawing *drawing, unsigned first)
{
    struct xyz size = drawing->size;
    int label_width = digits(size.y - 1);
    unsigned per_row = cells_per_row(drawing, label_width + 3);
    for (unsigned x = 0; x < size.x; x += per_row) {
        unsigned count = size.x - x < per_row ? size.x - x : per_row;
        say("%*s", label_width + 3, "x=");
        for (unsigned i = 0; i < count; i++)
            say(" %*u", drawing->width, x + i);
        say("\n");
        for (unsigned y = 0; y < size.y; y++) {
            struct label label;
            snprintf(label.text, sizeof label.text, "y=%-*u:", label_width, y);
            draw_row(drawing, label.text, first + y * size.x + x, count);
        }
    }
}

static void draw(struct drawing *drawing)
{
    struct xyz size = drawing->size;
    if (size.y > 1 && digits(size.x - 1) > drawing->width)
        drawing->width = digits(size.x - 1);
    for (unsigned z = 0; z < size.z; z++) {
        if (size.z > 1)
            say("z=%u\n", z);
        (size.y > 1 ? draw_plane : draw_line)(drawing, z * size.x * size.y);
    }
    if (drawing->sampled_at.file)
        say("Threads that have exited or not started are shown as they first come to line %u.\n",
            drawing->sampled_at.line);
    if (drawing->counts[CELL_NEVER_WRITTEN])
        say("? never written\n");
    if (drawing->counts[CELL_ABSENT])
        say("- not started, or exited\n");
    if (drawing->counts[CELL_FAILED])
        say("! %s\n", drawing->failure.message);
}

bool command_map(struct debugger *debugger, const char *arguments, struct error *error)
{
    char format;
    if (!command_format(&arguments, &format, error) || !debugger_is_running(debugger, error))
        return false;
    struct viewpoint focus;
    viewpoint_open_focus(&focus, debugger);
    struct expr *expr = expr_parse(arguments, &focus.environment, error);
    struct xyz size = debugger_config(debugger)->block;
    struct drawing drawing = {.cells = alloc_zeroed(geometry_count(size), sizeof(struct cell)),
                              .size = size,
                              .focus = debugger->focus.thread,
                              .lowest = INFINITY,
                              .highest = -INFINITY};
    if (expr)
        fill(&drawing, &focus, expr, format);
    if (expr && focus.frame)
        sample_absent(
            (struct sampling){&drawing, debugger, expr, format, .place = focus.frame->place});
    bool has_values = drawing.counts[CELL_VALUE] || drawing.counts[CELL_NEVER_WRITTEN];
    if (has_values)
        draw(&drawing);
    else if (expr)
        *error = drawing.failure;
    for (unsigned i = 0; i < geometry_count(size); i++)
        free(drawing.cells[i].text);
    free(drawing.cells);
    expr_free(expr);
    viewpoint_close(&focus);
    return has_values;
}
