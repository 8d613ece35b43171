#include "device/mma.h"

#include "core/findings.h"
#include "core/schedule.h"
#include "device/aligned.h"

#include <string.h>

enum { MOST_COLUMN_STRIPS = 2, PRODUCTS_PER_STEP = 2 };

struct product_operands {
    uint64_t form;
    const void *a, *b, *c;
    void *d;
};

/* Each lane's fragments. */
struct fragments {
    void *a[WARP_SIZE], *b[WARP_SIZE], *c[WARP_SIZE], *d[WARP_SIZE];
};

/* The compiler plugin starts each byte of a local that may become sums as 0xfe. */
static bool is_unset(const unsigned char *fragment, size_t size)
{
    size_t same = 0;
    while (same < size && fragment[same] == 0xfe)
        same++;
    return same == size;
}

void mma_check_sums(const struct thread *thread, const struct fragment_layout *layout,
                    void *const lanes[WARP_SIZE])
{
    const struct tally_key key = {
        .kind = FINDING_UNINITIALIZED, .severity = SEVERITY_ERROR, .site = thread->site};
    const size_t size = (size_t)layout->height * layout->width * layout->run_bytes;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        if (is_unset(lanes[lane], size))
            findings_report(lane_thread(thread, lane), &key,
                            "a matrix product adds to an accumulator that was never set",
                            "a GPU adds to whatever its registers held.",
                            "set it to 0 first, or for a wmma fragment call fill_fragment or "
                            "load_matrix_sync.");
}

void mma_charge(unsigned rows, const struct matrix_form *form)
{
    cuemu_rt_running.fuel -= rows * form->n * form->k / PRODUCTS_PER_STEP;
}

static void multiply_fragments(const struct matrix_form *form, const struct fragments *lanes)
{
    const struct fragment_layout c = fragment_layout_of(form, CUEMU_MATRIX_ACCUMULATOR, form->c);
    const struct fragment_layout d = fragment_layout_of(form, CUEMU_MATRIX_ACCUMULATOR, form->d);
    const struct fragment_layout a = fragment_layout_of(form, CUEMU_MATRIX_A, form->a);
    const struct fragment_layout b = fragment_layout_of(form, CUEMU_MATRIX_B, form->b);
    struct matrix_strip rows;
    struct matrix_strip columns[MOST_COLUMN_STRIPS];
    union matrix_sums sums;
    /* Only wmma turns its product, and there A and B have one type. */
    for (unsigned across = 0; across < d.width; across++) {
        fragment_read_strip(d.is_turned ? &a : &b, d.is_turned ? lanes->a : lanes->b, across,
                            &columns[across]);
        matrix_decode(form, form->b, false, &columns[across]);
    }
    for (unsigned down = 0; down < d.height; down++) {
        fragment_read_strip(d.is_turned ? &b : &a, d.is_turned ? lanes->b : lanes->a, down, &rows);
        matrix_decode(form, form->a, false, &rows);
        for (unsigned across = 0; across < d.width; across++) {
            fragment_read_sums(&c, lanes->c, down, across, &sums);
            matrix_multiply(form, &rows, &columns[across], &sums);
            fragment_write_sums(&d, lanes->d, down, across, &sums);
        }
    }
}

/* m8n8k4 in half is four products. Each belongs to four lanes of the lower half of the warp, which
 * hold its lines 0 to 3, and to those 16 above them. */
static unsigned lane_of_quad(unsigned quad, unsigned member)
{
    return quad * 4 + member % 4 + member / 4 * (WARP_SIZE / 2);
}

static void read_quad_strip(const struct matrix_form *form, void *const *lanes, unsigned quad,
                            bool is_transposed, struct matrix_strip *strip)
{
    memset(strip->words, 0, 2 * sizeof *strip->words);
    for (unsigned member = 0; member < MATRIX_SIDE; member++) {
        uint16_t halves[4];
        memcpy(halves, lanes[lane_of_quad(quad, member)], sizeof halves);
        for (unsigned i = 0; i < 4; i++) {
            const unsigned line = is_transposed ? member / 4 * 4 + i : member;
            const unsigned k = is_transposed ? member % 4 : i;
            strip->words[k / 2][line] |= (uint32_t)halves[i] << k % 2 * 16;
        }
    }
    matrix_decode(form, form->a, false, strip);
}

static void move_quad_sums(enum cuemu_matrix_type type, void *const *lanes, unsigned quad,
                           union matrix_sums *sums, bool to_lanes)
{
    const size_t size = matrix_bits(type) / 8;
    for (unsigned member = 0; member < MATRIX_SIDE; member++)
        for (unsigned i = 0; i < MATRIX_SIDE; i++) {
            /* With floats, a row and a column trade their second bits. */
            const unsigned traded = type == CUEMU_MATRIX_f32 ? (member ^ i) & 2 : 0;
            char *const held = (char *)lanes[lane_of_quad(quad, member)] + i * size;
            char *const sum =
                (char *)sums + ((member ^ traded) * MATRIX_SIDE + (i ^ traded)) * size;
            memcpy(to_lanes ? held : sum, to_lanes ? sum : held, size);
        }
}

static void multiply_quads(const struct matrix_form *form, const struct fragments *lanes)
{
    struct matrix_strip rows;
    struct matrix_strip columns;
    union matrix_sums sums;
    for (unsigned quad = 0; quad < WARP_SIZE / MATRIX_SIDE; quad++) {
        read_quad_strip(form, lanes->a, quad, form->flags & CUEMU_MATRIX_TRANSPOSE_A, &rows);
        read_quad_strip(form, lanes->b, quad, form->flags & CUEMU_MATRIX_TRANSPOSE_B, &columns);
        move_quad_sums(form->c, lanes->c, quad, &sums, false);
        matrix_multiply(form, &rows, &columns, &sums);
        move_quad_sums(form->d, lanes->d, quad, &sums, true);
    }
}

static void multiply(struct thread *thread)
{
    const struct product_operands *const mine = aligned_operands(thread);
    const struct matrix_form form = matrix_unpack_form(mine->form);
    struct fragments lanes;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        const struct product_operands *const operands = aligned_operands(lane_thread(thread, lane));
        lanes.a[lane] = (void *)operands->a;
        lanes.b[lane] = (void *)operands->b;
        lanes.c[lane] = (void *)operands->c;
        lanes.d[lane] = operands->d;
    }
    const struct fragment_layout c = fragment_layout_of(&form, CUEMU_MATRIX_ACCUMULATOR, form.c);
    mma_check_sums(thread, &c, lanes.c);
    mma_charge(form.m, &form);
    if (form.a == CUEMU_MATRIX_f16 && form.k == 4)
        multiply_quads(&form, &lanes);
    else
        multiply_fragments(&form, &lanes);
}

void cuemu_rt_mma(const struct cuemu_site *site, uint64_t form, void *d, const void *a,
                  const void *b, const void *c)
{
    static const struct aligned_instruction mma = {.name = "mma", .for_warp = multiply};
    static const struct aligned_instruction wmma = {.name = "wmma product", .for_warp = multiply};
    struct product_operands operands = {.form = form, .a = a, .b = b, .c = c, .d = d};
    aligned_meet(schedule_caller(site), site, form & CUEMU_MATRIX_WMMA ? &wmma : &mma, &operands);
}
