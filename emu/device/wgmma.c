/* A warpgroup's matrix product, and the instructions that fence it, commit it and wait for it.
 *
 * Each warp works out its own 16 rows. So it needs only those rows of A to be ready, but all of B.
 */
#include "base/alloc.h"
#include "check/ordering.h"
#include "check/wording.h"
#include "core/schedule_fast.h"
#include "device/descriptor.h"
#include "device/fragment.h"
#include "device/mma.h"
#include "device/running.h"
#include "device/warpgroup.h"

#include <cuemu/device/warpgroup_calls.h>

#include <stdlib.h>

enum { STRIPS_PER_WARP = 2 };

struct group_product {
    uint64_t form;
    void *sums;
    const void *a;
    uint64_t descriptors[2];
    bool adds;
    int scales[2], transposes[2];
};

static void check_constants(const struct cuemu_site *site, const struct group_product *product)
{
    for (int role = CUEMU_MATRIX_A; role <= CUEMU_MATRIX_B; role++)
        if ((product->scales[role] != 1 && product->scales[role] != -1) ||
            (unsigned)product->transposes[role] > 1)
            running_report(site, FINDING_API_MISUSE, SEVERITY_ERROR, LAUNCH_OK,
                           "wgmma is given a constant that ptxas refuses",
                           "the scales of A and B are 1 or -1, and their transposes 0 or 1.");
}

static void note_issue(struct thread *thread, const struct cuemu_site *site)
{
    struct warp_products *const products = warpgroup_products(thread);
    const struct tally_key key = {.kind = FINDING_RACE, .severity = SEVERITY_ERROR, .site = site};
    if (!products->has_fence)
        findings_report(
            thread, &key, "no wgmma.fence comes before this warp's first wgmma",
            "the product may read its registers before they are set.",
            "run wgmma.fence.sync.aligned after setting the sums and before the product.");
    products->has_fence = true;
    products->ticket = products->committed + 1;
    products->wait = NULL;
    warpgroup_keep_place(&products->product, site);
}

static void take_operand(struct async_operation *operation, const struct group_product *product,
                         enum cuemu_matrix_role role, unsigned first, unsigned count,
                         struct shared_operand *operand)
{
    operand->name = role == CUEMU_MATRIX_A ? 'A' : 'B';
    operand->descriptor = product->descriptors[role];
    operand->is_transposed = product->transposes[role];
    operand->first_strip = first;
    operand->strip_count = count;
    descriptor_take(operation, operand);
}

static void read_rows(struct async_operation *operation, const struct matrix_form *form,
                      struct matrix_strip rows[STRIPS_PER_WARP])
{
    const struct thread *const thread = operation->thread;
    const struct group_product *const mine = aligned_operands(thread);
    if (mine->a) {
        const struct fragment_layout layout = fragment_layout_of(form, CUEMU_MATRIX_A, form->a);
        void *lanes[WARP_SIZE];
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            lanes[lane] =
                (void *)((const struct group_product *)aligned_operands(lane_thread(thread, lane)))
                    ->a;
        for (unsigned down = 0; down < STRIPS_PER_WARP; down++)
            fragment_read_strip(&layout, lanes, down, &rows[down]);
    } else {
        struct shared_operand a;
        take_operand(operation, mine, CUEMU_MATRIX_A,
                     thread->number / WARP_SIZE % WARPGROUP_WARPS * STRIPS_PER_WARP,
                     STRIPS_PER_WARP, &a);
        for (unsigned down = 0; down < STRIPS_PER_WARP; down++)
            descriptor_read_strip(&a, down, &rows[down]);
    }
    for (unsigned down = 0; down < STRIPS_PER_WARP; down++)
        matrix_decode(form, form->a, mine->scales[CUEMU_MATRIX_A] < 0, &rows[down]);
}

static void multiply_rows(struct thread *thread, const struct matrix_form *form,
                          const struct matrix_strip rows[STRIPS_PER_WARP],
                          const struct shared_operand *b)
{
    const struct group_product *const mine = aligned_operands(thread);
    const struct fragment_layout layout =
        fragment_layout_of(form, CUEMU_MATRIX_ACCUMULATOR, form->d);
    void *lanes[WARP_SIZE];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        lanes[lane] =
            ((const struct group_product *)aligned_operands(lane_thread(thread, lane)))->sums;
    if (mine->adds)
        mma_check_sums(thread, &layout, lanes);
    struct matrix_strip columns;
    union matrix_sums sums;
    for (unsigned across = 0; across < layout.width; across++) {
        descriptor_read_strip(b, across, &columns);
        matrix_decode(form, form->b, mine->scales[CUEMU_MATRIX_B] < 0, &columns);
        for (unsigned down = 0; down < STRIPS_PER_WARP; down++) {
            if (mine->adds)
                fragment_read_sums(&layout, lanes, down, across, &sums);
            else
                sums = (union matrix_sums){.doubles = {0}};
            matrix_multiply(form, &rows[down], &columns, &sums);
            fragment_write_sums(&layout, lanes, down, across, &sums);
        }
    }
}

static void multiply(struct thread *thread)
{
    const struct cuemu_site *const site = thread->site;
    const struct group_product *const mine = aligned_operands(thread);
    struct matrix_form form = matrix_unpack_form(mine->form);
    form.is_warpgroup = true;
    check_constants(site, mine);
    note_issue(thread, site);
    struct matrix_strip rows[STRIPS_PER_WARP];
    struct shared_operand b;
    struct async_operation operation = async_begin(thread, site, ASYNC_PRODUCT);
    read_rows(&operation, &form, rows);
    take_operand(&operation, mine, CUEMU_MATRIX_B, 0, form.n / MATRIX_SIDE, &b);
    async_end(&operation);
    mma_charge(form.m / WARPGROUP_WARPS, &form);
    multiply_rows(thread, &form, rows, &b);
}

/* The role is CUEMU_MATRIX_ACCUMULATOR if they differ in whether they add. */
static void report_difference(const struct thread *first, struct thread *other,
                              enum cuemu_matrix_role role)
{
    static const char *const names[] = {"descriptors of A", "descriptors of B",
                                        "values of scale-d"};
    const struct tally_key key = {
        .kind = FINDING_API_MISUSE, .severity = SEVERITY_ERROR, .site = first->site};
    if (!findings_is_new(other, &key))
        return;
    struct finding *const finding = findings_create(
        other, &key, "the threads of a warpgroup give wgmma different %s", names[role]);
    const struct thread *const both[] = {first, other};
    for (size_t i = 0; role != CUEMU_MATRIX_ACCUMULATOR && i < COUNT_OF(both); i++) {
        const struct group_product *const product = aligned_operands(both[i]);
        char *const text = descriptor_text(product->descriptors[role]);
        finding_note(finding, "thread " XYZ_FORMAT " has %s.", XYZ_ARGUMENTS(both[i]->index), text);
        free(text);
    }
    finding->hardware = alloc_string("a GPU gives undefined results.");
    finding->hint =
        alloc_string("all 128 threads describe the same whole product. Derive its "
                     "operands from the warpgroup's index, not the warp's or the thread's.");
    findings_submit(other, &key, finding);
}

static void check_agreement(struct thread *thread)
{
    struct thread *const first = thread - thread->number % WARPGROUP_SIZE;
    const struct group_product *const model = aligned_operands(first);
    for (struct thread *other = first + 1; other < first + WARPGROUP_SIZE; other++) {
        const struct group_product *const product = aligned_operands(other);
        if ((product->descriptors[CUEMU_MATRIX_A] ^ model->descriptors[CUEMU_MATRIX_A]) &
            DESCRIPTOR_FIELDS)
            report_difference(first, other, CUEMU_MATRIX_A);
        else if ((product->descriptors[CUEMU_MATRIX_B] ^ model->descriptors[CUEMU_MATRIX_B]) &
                 DESCRIPTOR_FIELDS)
            report_difference(first, other, CUEMU_MATRIX_B);
        else if (product->adds != model->adds)
            report_difference(first, other, CUEMU_MATRIX_ACCUMULATOR);
    }
}

unsigned cuemu_rt_wgmma(const struct cuemu_site *site, uint64_t form, void *sums, const void *a,
                        uint64_t a_descriptor, uint64_t b_descriptor, int adds, int a_scale,
                        int b_scale, int transposes_a, int transposes_b)
{
    static const struct aligned_instruction wgmma = {.name = "wgmma",
                                                     .is_for_warpgroup = true,
                                                     .for_warp = multiply,
                                                     .for_warpgroup = check_agreement};
    struct thread *const thread = schedule_caller(site);
    struct group_product product = {.form = form,
                                    .sums = sums,
                                    .a = a,
                                    .descriptors = {a_descriptor, b_descriptor},
                                    .adds = adds,
                                    .scales = {a_scale, b_scale},
                                    .transposes = {transposes_a, transposes_b}};
    return aligned_meet(thread, site, &wgmma, &product) ? warpgroup_products(thread)->ticket : 0;
}

static void note_fence(struct thread *thread)
{
    warpgroup_products(thread)->has_fence = true;
}

void cuemu_rt_wgmma_fence(const struct cuemu_site *site)
{
    static const struct aligned_instruction fence = {
        .name = "wgmma.fence", .is_for_warpgroup = true, .for_warp = note_fence};
    aligned_meet(schedule_caller(site), site, &fence, NULL);
}

static void commit_group(struct thread *thread)
{
    warpgroup_products(thread)->committed++;
    async_commit(thread, ASYNC_PRODUCT);
}

void cuemu_rt_wgmma_commit(const struct cuemu_site *site)
{
    static const struct aligned_instruction commit = {
        .name = "wgmma.commit_group", .is_for_warpgroup = true, .for_warp = commit_group};
    aligned_meet(schedule_caller(site), site, &commit, NULL);
}

static void wait_for_groups(struct thread *thread)
{
    struct warp_products *const products = warpgroup_products(thread);
    const unsigned left = *(const unsigned *)aligned_operands(thread);
    if (left < products->committed - products->completed)
        products->completed = products->committed - left;
    products->wait = thread->site;
    products->groups_left = left;
    async_wait(thread, thread->site, ASYNC_PRODUCT, left);
    ordering_warp_sync(thread, UINT32_MAX, true);
}

void cuemu_rt_wgmma_wait(const struct cuemu_site *site, unsigned groups_left)
{
    static const struct aligned_instruction wait = {
        .name = "wgmma.wait_group", .is_for_warpgroup = true, .for_warp = wait_for_groups};
    aligned_meet(schedule_caller(site), site, &wait, &groups_left);
}
