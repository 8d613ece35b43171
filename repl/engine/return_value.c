#include "repl/engine/return_value.h"

#include "base/alloc.h"
#include "symbols/debug_info.h"
#include "symbols/uninstrumented_call.h"

#include <dwarf.h>
#include <string.h>

enum { WORD = 8 };

/* What the routine saves: rax and rdx, then the low words of xmm0 and xmm1. */
struct result_registers {
    uint64_t integer[2], floating[2];
};

static struct {
    const struct type *type; /* NULL if nothing is awaited */
    struct result_place place;
    struct thread_id who;
    const struct launch *launch;
    const struct thread *thread;
    uintptr_t *slot, caller, stack_high;
    struct contents contents;
    bool has_returned;
} call;

void return_value_detour(void);
uintptr_t return_value_copy(const struct result_registers *registers);

#ifdef __x86_64__
__asm__(".pushsection .text\n"
        ".globl return_value_detour\n"
        ".hidden return_value_detour\n"
        "return_value_detour:\n"
        "    sub $32, %rsp\n"
        "    mov %rax, (%rsp)\n"
        "    mov %rdx, 8(%rsp)\n"
        "    movq %xmm0, 16(%rsp)\n"
        "    movq %xmm1, 24(%rsp)\n"
        "    mov %rsp, %rdi\n"
        "    call return_value_copy\n"
        "    mov %rax, %rcx\n"
        "    mov (%rsp), %rax\n"
        "    mov 8(%rsp), %rdx\n"
        "    movq 16(%rsp), %xmm0\n"
        "    movq 24(%rsp), %xmm1\n"
        "    add $32, %rsp\n"
        "    push %rcx\n"
        "    ret\n"
        ".popsection");
#define DETOUR ((uintptr_t)return_value_detour)
#else
#define DETOUR ((uintptr_t)0)
#endif

/* Runs on the device thread's stack, and returns where that goes on. */
__attribute__((used, no_sanitize_address)) uintptr_t
return_value_copy(const struct result_registers *registers)
{
    const uint64_t *integer = registers->integer, *floating = registers->floating;
    uint64_t words[2];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = call.place.is_floating[i] ? *floating++ : *integer++;
    if (!call.place.is_in_memory)
        memcpy(call.contents.bytes, words, call.type->size);
    call.has_returned = !call.place.is_in_memory ||
                        launch_peek(call.launch, call.thread, registers->integer[0],
                                    call.contents.bytes, call.contents.written, call.type->size);
    call.slot = NULL;
    return call.caller;
}

uintptr_t return_value_real_address(uintptr_t word)
{
    return call.slot && word == DETOUR ? call.caller : word;
}

/* After a watchpoint, a view may show a call that has in truth returned. */
static bool is_in_progress(const struct frame_view *view)
{
    struct frames live = {0};
    frames_read(&live, view->debugger->timeline.launch, view->thread, SIZE_MAX);
    size_t index = view->frame - view->frames.items;
    size_t depth = view->frames.count - index;
    bool found = depth <= live.count && frames_identity(&live, live.count - depth) ==
                                            frames_identity(&view->frames, index);
    frames_free(&live);
    return found;
}

static const struct type *result_type(const struct scope *scope)
{
    Dwarf_Die function = scope->function;
    debug_info_lock();
    bool is_inlined = dwarf_tag(&function) != DW_TAG_subprogram;
    debug_info_unlock();
    const struct type *type = is_inlined ? NULL : type_of_die(&function);
    return type && type->kind != TYPE_VOID && type->size ? type : NULL;
}

void return_value_await(const struct frame_view *view)
{
    const struct frame *frame = view->frame;
    if (!DETOUR || !view->debugger->timeline.has_lines || !frame || !frame->scope)
        return;
    const struct type *type = result_type(frame->scope);
    if (!type || !uninstrumented_call_find_result(type, &call.place) || !is_in_progress(view))
        return;
    struct thread_view thread;
    thread_view(view->thread, &thread);
    uintptr_t slot = frame->registers.cfa - WORD;
    if (slot < thread.stack_low || slot > thread.stack_high - WORD)
        return;
    call.type = type;
    call.who = view->who;
    call.launch = view->debugger->timeline.launch;
    call.thread = view->thread;
    call.stack_high = thread.stack_high;
    call.contents = (struct contents){alloc_zeroed(type->size, 1), alloc_zeroed(type->size, 1)};
    memset(call.contents.written, true, type->size);
    call.slot = (uintptr_t *)slot;
    call.caller = *call.slot;
    *call.slot = DETOUR;
}

/* A thread that ended inside the call has given up its stack. */
static bool still_has_stack(const struct debugger *debugger)
{
    const struct thread *thread = timeline_thread(&debugger->timeline, call.who);
    struct thread_view view = {.state = THREAD_EXITED};
    if (thread && debugger->timeline.now.kind != EVENT_END)
        thread_view(thread, &view);
    return view.state != THREAD_EXITED && view.stack_high == call.stack_high;
}

const struct type *return_value_collect(const struct debugger *debugger, struct contents *contents)
{
    if (call.slot && still_has_stack(debugger) && *call.slot == DETOUR)
        *call.slot = call.caller;
    const struct type *type = call.has_returned ? call.type : NULL;
    if (type)
        *contents = call.contents;
    else
        contents_free(&call.contents);
    memset(&call, 0, sizeof call);
    return type;
}
