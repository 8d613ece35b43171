/* cmd_map.c - `map`, which draws an expression's value in every thread, in the block's shape. */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "base/xyz.h"
#include "repl/console/label.h"
#include "repl/console/reply.h"
#include "repl/engine/frame_view.h"
#include "repl/engine/peers.h"
#include "report/paint.h"
#include "report/render.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum cell_state {
    CELL_ABSENT,
    CELL_VALUE,
    CELL_NEVER_WRITTEN,
    CELL_FAILED,
    CELL_UNKNOWN,
    CELL_STATE_COUNT,
};

struct cell {
    enum cell_state state;
    char *text; /* the value, or why it failed */
    bool is_number;
    double number;
};

struct drawing {
    struct expr *expr;
    char format;
    struct cell *cells;
    struct xyz size;
    unsigned focus;
    unsigned line;      /* where the threads are seen; 0 if the focused one is at none */
    const char *caveat; /* what else CELL_ABSENT may mean */
    int width;          /* of a cell */
    double lowest, highest;
    size_t counts[CELL_STATE_COUNT];
};

static struct cell evaluate_cell(struct frame_view *view, struct expr *expr, char format)
{
    struct value value;
    struct error error;
    struct text text = {0};
    if (!expr_evaluate(expr, &view->environment, &value, &error) ||
        (type_is_scalar(value.type) && !value_load(&value, &view->environment, &error)))
        return (struct cell){.state = CELL_FAILED, .text = alloc_string(error.message)};
    if (value.never_written)
        return (struct cell){.state = CELL_NEVER_WRITTEN};
    if (!frame_view_format(view, &value, format, &text, &error)) {
        text_free(&text);
        return (struct cell){.state = CELL_FAILED, .text = alloc_string(error.message)};
    }
    struct cell cell = {
        .state = CELL_VALUE, .text = text_take(&text), .is_number = type_is_scalar(value.type)};
    cell.number = cell.is_number ? value_as_double(&value) : 0;
    return cell;
}

static void fill_cell(void *context, struct frame_view *view)
{
    struct drawing *drawing = context;
    struct cell *cell = &drawing->cells[view->who.thread];
    free(cell->text);
    *cell = evaluate_cell(view, drawing->expr, drawing->format);
}

static void give_up_cell(void *context, unsigned thread)
{
    struct cell *cell = &((struct drawing *)context)->cells[thread];
    free(cell->text);
    *cell = (struct cell){.state = CELL_UNKNOWN};
}

/* With no line to agree on, the others' locals would each be from another place. */
static void fill_without_locals(struct drawing *drawing, const struct frame_view *focus)
{
    for (unsigned i = 0; i < xyz_volume(drawing->size); i++) {
        struct frame_view view;
        frame_view_open_frameless(&view, focus->debugger, (struct thread_id){focus->who.block, i});
        fill_cell(drawing, &view);
        frame_view_close(&view);
    }
}

static void fill(struct drawing *drawing, const struct frame_view *focus)
{
    const struct timeline *timeline = &focus->debugger->timeline;
    if (!focus->frame) {
        fill_without_locals(drawing, focus);
        return;
    }
    drawing->line = focus->frame->place.line;
    drawing->caveat = timeline->has_lines ? " in this call and iteration"
                                          : " this often, or makes no valid access there";
    peers_look(focus, &(struct peers_client){drawing, fill_cell, give_up_cell});
}

static const char *cell_text(const struct cell *cell)
{
    static const char *const marks[CELL_STATE_COUNT] = {
        [CELL_ABSENT] = "-", [CELL_NEVER_WRITTEN] = "?", [CELL_FAILED] = "!", [CELL_UNKNOWN] = "~"};
    return cell->state == CELL_VALUE ? cell->text : marks[cell->state];
}

static void measure(struct drawing *drawing)
{
    for (unsigned i = 0; i < xyz_volume(drawing->size); i++) {
        const struct cell *cell = &drawing->cells[i];
        if ((int)strlen(cell_text(cell)) > drawing->width)
            drawing->width = (int)strlen(cell_text(cell));
        if (cell->is_number && isfinite(cell->number)) {
            drawing->lowest = fmin(drawing->lowest, cell->number);
            drawing->highest = fmax(drawing->highest, cell->number);
        }
        drawing->counts[cell->state]++;
    }
}

static const char *first_failure(const struct drawing *drawing)
{
    for (unsigned i = 0; i < xyz_volume(drawing->size); i++)
        if (drawing->cells[i].state == CELL_FAILED)
            return drawing->cells[i].text;
    return "no thread has a value";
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
        const char *text = cell_text(&drawing->cells[i]);
        text_addf(&out, "%*s", drawing->width + 1 - (int)strlen(text), "");
        if (colour)
            paint_cell(&out, drawing, i);
        render_safe(&out, text);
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
        reply("%*s", label_width + 3, "x=");
        for (unsigned i = 0; i < count; i++)
            reply(" %*u", drawing->width, x + i);
        reply("\n");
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
            reply("z=%u\n", z);
        (size.y > 1 ? draw_plane : draw_line)(drawing, z * size.x * size.y);
    }
    if (drawing->counts[CELL_NEVER_WRITTEN])
        reply("? never written\n");
    if (drawing->counts[CELL_ABSENT])
        reply("- no value: does not come to line %u%s\n", drawing->line, drawing->caveat);
    if (drawing->counts[CELL_UNKNOWN])
        reply("~ not known: interrupted before the thread came to line %u\n", drawing->line);
    if (drawing->counts[CELL_FAILED])
        reply("! %s\n", first_failure(drawing));
}

static bool show_map(struct frame_view *focus, struct expr *expr, char format, struct error *error)
{
    const struct xyz size = debugger_config(focus->debugger)->block;
    struct drawing drawing = {.expr = expr,
                              .format = format,
                              .cells = alloc_zeroed(xyz_volume(size), sizeof(struct cell)),
                              .size = size,
                              .focus = focus->who.thread,
                              .lowest = INFINITY,
                              .highest = -INFINITY};
    fill(&drawing, focus);
    measure(&drawing);
    const bool has_values = drawing.counts[CELL_VALUE] || drawing.counts[CELL_NEVER_WRITTEN];
    if (has_values)
        draw(&drawing);
    else
        error_set(error, "%s", first_failure(&drawing));
    for (unsigned i = 0; i < xyz_volume(size); i++)
        free(drawing.cells[i].text);
    free(drawing.cells);
    return has_values;
}

bool command_map(struct console *console, const char *arguments, struct error *error)
{
    char format;
    if (!command_format(&arguments, &format, error) ||
        !debugger_is_running(console->debugger, error))
        return false;
    struct frame_view focus;
    frame_view_open_focus(&focus, console->debugger);
    struct expr *expr = expr_parse(arguments, &focus.environment, error);
    const bool is_shown = expr && expr_check_names(expr, &focus.environment, error) &&
                          show_map(&focus, expr, format, error);
    expr_free(expr);
    frame_view_close(&focus);
    return is_shown;
}
