/* frames.c - the emulator's own frames are left by their frame pointers, and the kernel's by their
 * call frame information, which holds at any optimisation level. */
#include "repl/engine/frames.h"

#include "base/alloc.h"
#include "repl/engine/return_value.h"
#include "symbols/debug_info.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* DWARF's numbers for x86-64. Elsewhere frames come from the sites alone, without variables. */
enum { REGISTER_FP = 6, REGISTER_SP = 7 };
#ifdef __x86_64__
enum { CAN_UNWIND = 1 };
#else
enum { CAN_UNWIND = 0 };
#endif

struct rule {
    Dwarf_Op ops[4];
    size_t length; /* 0: the register keeps its value */
};

/* How to leave the frame of one instruction. */
struct code_point {
    const void *object; /* the executable or library that holds it */
    bool has_read_rules, has_rules;
    struct rule cfa, fp, return_address;
};

struct stack_bounds {
    uintptr_t low, high;
};

static struct code_point *code_point_at(uintptr_t pc)
{
    static struct map known;
    struct code_point *point = map_get(&known, pc);
    if (!point) {
        Dl_info info;
        point = alloc_zeroed(1, sizeof *point);
        point->object = dladdr((void *)pc, &info) ? info.dli_fbase : NULL;
        map_put(&known, pc, point);
    }
    return point;
}

static bool keep_rule(struct rule *rule, const Dwarf_Op *ops, size_t length)
{
    if (length > COUNT_OF(rule->ops))
        return false;
    for (rule->length = 0; rule->length < length; rule->length++)
        rule->ops[rule->length] = ops[rule->length];
    return true;
}

static bool keep_register_rule(struct rule *rule, Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3], *ops;
    size_t length;
    return dwarf_frame_register(frame, number, room, &ops, &length) == 0 &&
           keep_rule(rule, ops, length);
}

static Dwarf_CFI *call_frame_information(Dwarf *dwarf)
{
    static struct map known;
    Dwarf_CFI *cfi = map_get(&known, (uintptr_t)dwarf);
    if (!cfi) {
        cfi = dwarf_getcfi_elf(dwarf_getelf(dwarf));
        map_put(&known, (uintptr_t)dwarf, cfi);
    }
    return cfi;
}

static void read_rules(struct code_point *point, uintptr_t pc)
{
    uintptr_t bias;
    Dwarf_Frame *frame;
    debug_info_lock();
    Dwarf *dwarf = debug_info_at(pc, &bias);
    if (dwarf && (dwarf_cfi_addrframe(call_frame_information(dwarf), pc - bias, &frame) == 0 ||
                  dwarf_cfi_addrframe(dwarf_getcfi(dwarf), pc - bias, &frame) == 0)) {
        Dwarf_Op *ops;
        size_t length;
        point->has_rules = dwarf_frame_cfa(frame, &ops, &length) == 0 &&
                           keep_rule(&point->cfa, ops, length) &&
                           keep_register_rule(&point->fp, frame, REGISTER_FP) &&
                           keep_register_rule(&point->return_address, frame,
                                              dwarf_frame_info(frame, NULL, NULL, NULL));
        free(frame);
    }
    point->has_read_rules = true;
    debug_info_unlock();
}

static bool register_value(const struct registers *registers, uint64_t number, uint64_t offset,
                           uint64_t *value)
{
    *value = (number == REGISTER_FP ? registers->fp : registers->sp) + offset;
    return number == REGISTER_FP || number == REGISTER_SP;
}

/* Compilers give an address as a register and then offsets and loads, which needs no stack. */
static bool follow(const Dwarf_Op *ops, size_t length, const struct registers *registers,
                   uint64_t frame_base, word_reader *read, void *context, uint64_t *address)
{
    bool known = length > 0;
    *address = 0;
    for (const Dwarf_Op *op = ops; known && op < ops + length; op++) {
        if (op->atom == DW_OP_call_frame_cfa)
            *address = registers->cfa;
        else if (op->atom == DW_OP_fbreg)
            *address = frame_base + op->number;
        else if (op->atom == DW_OP_bregx)
            known = register_value(registers, op->number, op->number2, address);
        else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
            known = register_value(registers, op->atom - DW_OP_breg0, op->number, address);
        else if (op->atom == DW_OP_plus_uconst)
            *address += op->number;
        else
            known = op->atom == DW_OP_deref && read(context, *address, address);
    }
    return known;
}

/* A kernel may have smashed its stack, so no address in it is trusted. */
__attribute__((no_sanitize_address)) static bool read_stack(void *context, uint64_t address,
                                                            uint64_t *word)
{
    const struct stack_bounds *stack = context;
    if (!address || address < stack->low || address > stack->high - sizeof *word ||
        address % sizeof *word)
        return false;
    *word = *(const uint64_t *)address;
    return true;
}

static bool apply(const struct rule *rule, const struct registers *registers,
                  struct stack_bounds *stack, uint64_t *value)
{
    return follow(rule->ops, rule->length, registers, 0, read_stack, stack, value);
}

/* Completes `registers`, and gives the caller's. Its pc is 0 if it cannot be found. */
static bool unwind(struct registers *registers, struct stack_bounds *stack,
                   struct registers *caller)
{
    struct code_point *point = code_point_at(registers->pc);
    uint64_t address, word;
    if (!point->has_read_rules)
        read_rules(point, registers->pc);
    if (!point->has_rules || !apply(&point->cfa, registers, stack, &address) ||
        address <= registers->sp)
        return false;
    registers->cfa = address;
    *caller = (struct registers){.sp = address, .fp = registers->fp};
    if (apply(&point->fp, registers, stack, &address) && read_stack(stack, address, &word))
        caller->fp = word;
    if (apply(&point->return_address, registers, stack, &address) &&
        read_stack(stack, address, &word))
        caller->pc = return_value_real_address(word) - 1;
    return true;
}

static bool leave_emulator(uintptr_t fp, const void *object, struct stack_bounds *stack,
                           struct registers *registers)
{
    uint64_t parent, return_address;
    while (read_stack(stack, fp, &parent) &&
           read_stack(stack, fp + sizeof parent, &return_address)) {
        if (code_point_at(return_address - 1)->object == object) {
            *registers = (struct registers){
                .pc = return_address - 1, .sp = fp + 2 * sizeof parent, .fp = parent};
            return true;
        }
        if (parent <= fp)
            break;
        fp = parent;
    }
    return false;
}

static void add_frame(struct frames *frames, struct frame frame)
{
    if (frames->count == frames->capacity) {
        frames->capacity = 2 * frames->capacity + 8;
        frames->items = alloc_resize(frames->items, frames->capacity, sizeof frame);
    }
    frames->items[frames->count++] = frame;
}

static bool is_in_function(const struct scope *scope, uintptr_t entry)
{
    size_t count;
    const struct scope *at_entry = scopes_at(entry, &count);
    return count && at_entry[count - 1].function.addr == scope->function.addr;
}

static void read_from_stack(struct frames *frames, const struct thread_view *view, uintptr_t entry,
                            size_t limit)
{
    const void *object = code_point_at(entry)->object;
    struct stack_bounds stack = {view->stack_low, view->stack_high};
    struct registers registers, caller;
    if (!leave_emulator((uintptr_t)view->frame_pointer, object, &stack, &registers))
        return;
    while (frames->count < limit && code_point_at(registers.pc)->object == object &&
           unwind(&registers, &stack, &caller)) {
        size_t count;
        const struct scope *scopes = scopes_at(registers.pc, &count);
        for (size_t i = 0; i < count; i++)
            add_frame(frames, (struct frame){scopes[i].place, &scopes[i], NULL, registers});
        if (count && is_in_function(&scopes[count - 1], entry))
            break;
        registers = caller;
    }
}

static void read_from_sites(struct frames *frames, const struct thread_view *view, size_t limit)
{
    if (view->site)
        add_frame(frames, (struct frame){.place = module_site_place(view->site)});
    for (const struct cuemu_frame *call = view->calls; call && frames->count < limit;
         call = call->parent)
        add_frame(frames, (struct frame){.place = module_site_place(call->call)});
}

/* Sites spell a function's name in full, as breakpoints and findings do, and DWARF does not. */
static void match_callers(struct frames *frames, const struct cuemu_frame *call)
{
    for (size_t i = 1; i < frames->count; i++) {
        while (call && (call->call->flags & CUEMU_SITE_SYSTEM))
            call = call->parent;
        if (!call || call->call->line != frames->items[i].place.line)
            return;
        frames->items[i].place.function = call->call->function;
        frames->items[i].site = call->call;
        call = call->parent;
    }
}

void frames_read(struct frames *frames, const struct launch *launch, const struct thread *thread,
                 size_t limit)
{
    struct thread_view view;
    frames->count = 0;
    if (!thread)
        return;
    thread_view(thread, &view);
    if (view.state == THREAD_NEW || view.state == THREAD_EXITED)
        return;
    if (CAN_UNWIND && view.frame_pointer)
        read_from_stack(frames, &view, (uintptr_t)launch_config_of(launch)->kernel->info->entry,
                        limit);
    if (!frames->count && view.site)
        read_from_sites(frames, &view, limit);
    if (frames->count && view.site && view.site->line && !(view.site->flags & CUEMU_SITE_SYSTEM)) {
        frames->items[0].site = view.site;
        frames->items[0].place.line = view.site->line;
        if (view.site->function)
            frames->items[0].place.function = view.site->function;
    }
    match_callers(frames, view.calls);
}

void frames_free(struct frames *frames)
{
    free(frames->items);
    *frames = (struct frames){0};
}

uint64_t frames_identity(const struct frames *frames, size_t index)
{
    const struct scope *scope = frames->items[index].scope;
    uint64_t identity = scope ? (uintptr_t)scope->function.addr : 0;
    for (const struct frame *frame = frames->items + index + 1;
         frame < frames->items + frames->count; frame++) {
        /* An inlined call shares its instruction with its caller, so that says nothing of it. */
        bool shares_pc = frame->registers.cfa == frames->items[index].registers.cfa;
        identity = hash_number(identity, shares_pc ? frame->place.line : frame->registers.pc);
    }
    return identity;
}

/* GCC counts from the canonical frame address, and Clang from a register. */
static bool frame_base(const struct frame *frame, uint64_t *base)
{
    const Dwarf_Op *op = &frame->scope->frame_base;
    if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
        return register_value(&frame->registers, op->atom - DW_OP_reg0, 0, base);
    return op->atom != DW_OP_deref && follow(op, 1, &frame->registers, 0, NULL, NULL, base);
}

bool frame_locate(const struct frame *frame, const struct local *local, word_reader *read,
                  void *context, uint64_t *address)
{
    uint64_t base;
    return frame_base(frame, &base) && follow(local->location, local->location_length,
                                              &frame->registers, base, read, context, address);
}
