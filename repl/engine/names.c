/* names.c - what a name means in a frame. A binding remembers it for one place in the code,
 * so that a condition pays for the search once. */
#include "repl/engine/frame_view.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "base/xyz.h"
#include "memory/shared_address.h"
#include "repl/engine/globals.h"
#include "repl/engine/initializer.h"
#include "repl/expr/syntax.h"

#include <string.h>

enum meaning {
    MEANS_NOTHING,
    MEANS_LOCAL,
    MEANS_MEMBER, /* of the object that the local `this` points to */
    MEANS_BUILT_IN,
    MEANS_ARGUMENT,
    MEANS_VARIABLE,
    MEANS_SEVERAL, /* globals, none of which is nearer than the others */
};

enum built_in {
    THREAD_INDEX,
    BLOCK_INDEX,
    BLOCK_SIZE,
    GRID_SIZE,
    WARP_WIDTH,
    LANE,
    WARP,
    THREAD_NUMBER,
    BLOCK_NUMBER,
    LAUNCH_NUMBER,
    TRUTH,
    FALSEHOOD,
    NULL_POINTER,
    NULL_MACRO,
};

static const char *const built_ins[] = {
    "threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", "$lane",   "$warp",
    "$thread",   "$block",   "$launch",  "true",    "false",    "nullptr", "NULL",
};

static struct value xyz_value(struct xyz xyz, bool is_size)
{
    static struct type_member members[3];
    static struct type types[2];
    if (!types[0].name) {
        for (size_t i = 0; i < COUNT_OF(members); i++)
            members[i] = (struct type_member){.name = &"x\0y\0z"[2 * i],
                                              .type = basic_types()->uint32,
                                              .offset = i * sizeof xyz.x};
        for (size_t i = 0; i < COUNT_OF(types); i++)
            types[i] = (struct type){.kind = TYPE_STRUCT,
                                     .name = i ? "dim3" : "uint3",
                                     .size = sizeof xyz,
                                     .alignment = sizeof xyz.x,
                                     .is_vector = true,
                                     .members = members,
                                     .member_count = COUNT_OF(members)};
    }
    struct value value = {.type = &types[is_size]};
    memcpy(value.bytes, &xyz, sizeof xyz);
    return value;
}

static struct value built_in_value(const struct frame_view *view, enum built_in which)
{
    static const struct launch_config idle = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    const struct debugger *debugger = view->debugger;
    const struct launch_config *config =
        debugger->timeline.launch ? debugger_config(debugger) : &idle;
    const struct basic_types *types = basic_types();
    struct thread_id who = view->who;
    switch (which) {
    case THREAD_INDEX:
        return xyz_value(xyz_from_linear(who.thread, config->block), false);
    case BLOCK_INDEX:
        return xyz_value(xyz_from_linear(who.block, config->grid), false);
    case BLOCK_SIZE:
        return xyz_value(config->block, true);
    case GRID_SIZE:
        return xyz_value(config->grid, true);
    case WARP_WIDTH:
        return value_of_integer(types->int32, WARP_SIZE);
    case LANE:
        return value_of_integer(types->int32, who.thread % WARP_SIZE);
    case WARP:
        return value_of_integer(types->int32, who.thread / WARP_SIZE);
    case THREAD_NUMBER:
        return value_of_integer(types->int32, who.thread);
    case BLOCK_NUMBER:
        return value_of_integer(types->int64, who.block);
    case LAUNCH_NUMBER:
        return value_of_integer(types->int64, debugger->launch_number);
    case TRUTH:
    case FALSEHOOD:
        return value_of_integer(types->boolean, which == TRUTH);
    default:
        return value_of_integer(type_pointer_to(type_builtin("void")), 0);
    }
}

/* Of several instances of a template, `local` picks its own by size. A condition may ask at every
 * event, so the name, which is slow to compare, comes last. */
static bool variable_matches(const struct cuemu_variable *variable, const char *name,
                             const struct local *local)
{
    const bool fits_local = !local || variable->storage == CUEMU_STORAGE_DYNAMIC_SHARED ||
                            (variable->line == local->line && variable->size == local->type->size);
    return variable->storage != CUEMU_STORAGE_LOCAL && fits_local &&
           cxx_name_ends_in(variable->name, name);
}

static bool is_shared(const struct cuemu_variable *variable)
{
    return variable->storage == CUEMU_STORAGE_SHARED ||
           variable->storage == CUEMU_STORAGE_DYNAMIC_SHARED;
}

static const struct cuemu_variable *find_in_unit(const struct cuemu_unit *unit, const char *name,
                                                 const struct local *local)
{
    const struct cuemu_variable *found = NULL;
    for (const struct cuemu_variable *variable = unit->variables;
         variable < unit->variables + unit->variable_count; variable++) {
        if (!is_shared(variable) && variable_matches(variable, name, local) &&
            (!found || strcmp(variable->name, name) == 0))
            found = variable;
    }
    return found;
}

static const struct cuemu_variable *find_variable(const struct debugger *debugger, const char *name,
                                                  const struct local *local)
{
    const struct cuemu_variable *found = NULL;
    if (debugger->timeline.launch) {
        const struct kernel *kernel = debugger_config(debugger)->kernel;
        for (uint32_t i = 0; i < kernel->info->shared_count; i++)
            if (variable_matches(kernel->info->shared[i], name, local))
                return kernel->info->shared[i];
        found = find_in_unit(kernel->unit, name, local);
    }
    size_t count;
    const struct module *const *modules = debugger_modules(debugger, &count);
    for (size_t i = 0; i < count; i++)
        for (size_t unit = 0; !found && unit < modules[i]->unit_count; unit++)
            found = find_in_unit(modules[i]->units[unit], name, local);
    return found;
}

struct value names_variable_value(const struct frame_view *view,
                                  const struct cuemu_variable *variable, const struct type *type)
{
    if (variable->storage == CUEMU_STORAGE_DYNAMIC_SHARED && type->kind == TYPE_ARRAY &&
        type->target->size)
        type = type_array_of(type->target,
                             debugger_config(view->debugger)->shared_bytes / type->target->size);
    if (!is_shared(variable))
        return value_at(type, variable->address);
    const uint64_t address =
        module_variable_address(debugger_config(view->debugger)->kernel, variable);
    return value_at(type, address_in_rank(address, frame_view_cluster_rank(view)));
}

static bool read_word(void *context, uint64_t address, uint64_t *word)
{
    const struct environment *environment = context;
    bool written[sizeof *word];
    return environment->read(environment->context, address, word, written, sizeof *word, NULL);
}

static const struct local *find_local(const struct frame_view *view, const char *name)
{
    const struct scope *scope = view->frame ? view->frame->scope : NULL;
    const struct local *found = NULL;
    for (size_t i = 0; scope && i < scope->local_count; i++) {
        const struct local *local = &scope->locals[i];
        /* One that is declared further down does not hide an outer one yet. */
        if (strcmp(local->name, name) == 0 && (!found || found->line > view->frame->place.line))
            found = local;
    }
    return found;
}

/* GCC gives no place for the `this` of a lambda that captures *this, only for its closure. */
static bool find_captured_object(struct frame_view *view, const struct local *object,
                                 struct value *value)
{
    const struct local *closure = find_local(view, "__closure");
    struct type_member copy;
    uint64_t address;
    if (strcmp(object->name, "this") != 0 || !closure || closure->type->kind != TYPE_POINTER ||
        !type_find_member(closure->type->target, "__this", &copy) ||
        copy.type->kind != TYPE_STRUCT ||
        !frame_locate(view->frame, closure, read_word, &view->environment, &address) ||
        !read_word(&view->environment, address, &address))
        return false;
    *value = value_of_integer(object->type, address + copy.offset);
    return true;
}

bool names_local_value(struct frame_view *view, const struct local *local, struct value *value,
                       struct error *error)
{
    uint64_t address;
    if (local->kind == LOCAL_CONSTANT) {
        *value = (struct value){.type = local->type, .home = VALUE_HELD, .held = local->constant};
        return true;
    }
    if (local->kind == LOCAL_ON_STACK &&
        frame_locate(view->frame, local, read_word, &view->environment, &address)) {
        *value = value_at(local->type, address);
        value->never_written = initializer_is_ahead(view->frame, local);
        return true;
    }
    if (find_captured_object(view, local, value))
        return true;
    const struct cuemu_variable *variable = find_variable(view->debugger, local->name, local);
    if (variable) {
        *value = names_variable_value(view, variable, local->type);
        return true;
    }
    if (view->debugger->timeline.has_lines)
        return FAIL(error, "'%s' has no storage, since the kernel never uses it", local->name);
    return FAIL(error, "'%s' has been optimized out; `cuemu cc` without -O keeps every variable",
                local->name);
}

bool names_argument_value(const struct frame_view *view, unsigned index, struct value *value,
                          struct error *error)
{
    const struct launch_config *config = debugger_config(view->debugger);
    const struct type *type = type_of_parameter(config->kernel, index);
    if (!type)
        return FAIL(error, "the kernel has no debug information; build it with -g");
    *value = (struct value){.type = type, .home = VALUE_HELD, .held = config->args[index]};
    return true;
}

static const struct cuemu_parameter *find_argument(const struct frame_view *view, const char *name)
{
    if (!view->debugger->timeline.launch)
        return NULL;
    const struct cuemu_kernel *kernel = debugger_config(view->debugger)->kernel->info;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].name && strcmp(kernel->parameters[i].name, name) == 0)
            return &kernel->parameters[i];
    return NULL;
}

/* An address in the compilation unit whose types and constants are in sight; 0 if there is none. */
static uintptr_t unit_pc(const struct frame_view *view)
{
    const struct debugger *debugger = view->debugger;
    if (view->frame && view->frame->scope)
        return view->frame->scope->pc;
    if (debugger->timeline.launch)
        return (uintptr_t)debugger_config(debugger)->kernel->info->entry;
    size_t count;
    const struct module *const *modules = debugger_modules(debugger, &count);
    return count && modules[0]->kernel_count ? (uintptr_t)modules[0]->kernels[0].info->entry : 0;
}

static bool bind_to(struct binding *binding, enum meaning kind, const void *meaning)
{
    binding->kind = meaning ? (int)kind : MEANS_NOTHING;
    binding->meaning = meaning;
    return meaning != NULL;
}

static const char *const *find_built_in(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(built_ins); i++)
        if (strcmp(built_ins[i], name) == 0)
            return &built_ins[i];
    return NULL;
}

static const struct local *find_object_with(const struct frame_view *view, const char *name)
{
    const struct local *object = find_local(view, "this");
    struct type_member member;
    return object && object->type->kind == TYPE_POINTER &&
                   type_find_member(object->type->target, name, &member)
               ? object
               : NULL;
}

static const struct global *find_global(const struct frame_view *view, const char *name)
{
    const struct scope *scope = view->frame ? view->frame->scope : NULL;
    const uintptr_t pc = unit_pc(view);
    return name[0] != '$' && pc ? globals_find(pc, scope, name) : NULL;
}

/* Only the compiler's descriptor knows where a device variable lives. */
static bool bind_to_global(const struct frame_view *view, const struct global *global,
                           struct binding *binding)
{
    if (global->rival)
        return bind_to(binding, MEANS_SEVERAL, global);
    const struct local *local = &global->local;
    return bind_to(binding, MEANS_VARIABLE, find_variable(view->debugger, local->name, local)) ||
           bind_to(binding, MEANS_LOCAL, local->kind == LOCAL_CONSTANT ? local : NULL);
}

static bool is_on_stack(const struct frame_view *view, const struct local *local)
{
    struct environment environment = view->environment;
    uint64_t address;
    return local->kind == LOCAL_ON_STACK &&
           frame_locate(view->frame, local, read_word, &environment, &address);
}

/* The kernel's arguments and shared variables stay in sight in the functions that it calls, behind
 * the names that the language has in sight there. */
static bool find_meaning(const struct frame_view *view, const char *name, struct binding *binding)
{
    const struct local *local = find_local(view, name);
    const struct cuemu_parameter *argument = find_argument(view, name);
    if (local && local->is_parameter && argument && !is_on_stack(view, local) &&
        view->frame == &view->frames.items[view->frames.count - 1])
        local = NULL;
    if (bind_to(binding, MEANS_LOCAL, local) ||
        bind_to(binding, MEANS_MEMBER, find_object_with(view, name)) ||
        bind_to(binding, MEANS_BUILT_IN, find_built_in(name)) ||
        bind_to(binding, MEANS_ARGUMENT, view->frames.count < 2 ? argument : NULL))
        return true;
    const struct global *global = find_global(view, name);
    const struct cuemu_variable *variable = find_variable(view->debugger, name, NULL);
    const bool is_kernels_own = argument || (variable && is_shared(variable));
    return (global && (global->is_in_sight || !is_kernels_own) &&
            bind_to_global(view, global, binding)) ||
           bind_to(binding, MEANS_VARIABLE, variable) || bind_to(binding, MEANS_ARGUMENT, argument);
}

/* The kernel may have changed its argument since the launch. */
static bool current_argument_value(const struct frame_view *view,
                                   const struct cuemu_parameter *argument, struct value *value,
                                   struct error *error)
{
    const struct cuemu_kernel *kernel = debugger_config(view->debugger)->kernel->info;
    if (view->frames.count < 2)
        return names_argument_value(view, argument - kernel->parameters, value, error);
    struct frame_view outermost;
    frame_view_open(&outermost, view->debugger, view->who, SIZE_MAX);
    outermost.frame += outermost.frames.count - 1;
    const struct local *local = find_local(&outermost, argument->name);
    const bool is_known = (local && local->is_parameter && is_on_stack(&outermost, local) &&
                           names_local_value(&outermost, local, value, NULL)) ||
                          names_argument_value(view, argument - kernel->parameters, value, error);
    frame_view_close(&outermost);
    return is_known;
}

static bool explain_unknown(const struct frame_view *view, const char *name, struct error *error)
{
    const struct debugger *debugger = view->debugger;
    const char *why = "";
    if (!name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789")])
        why = "; if it is a macro, write its value";
    else if (!debugger->has_started)
        why = "; nothing is running yet, so there are no locals";
    else if (!debugger->timeline.launch)
        why = "; the variables of host code are gdb's job";
    else if (!view->frame)
        why = "; a thread has locals only between its start and its exit";
    return FAIL(error, "no symbol \"%s\" in current context%s", name, why);
}

static bool member_value(struct frame_view *view, const struct local *object, const char *name,
                         struct value *value, struct error *error)
{
    if (!names_local_value(view, object, value, error) ||
        !value_load(value, &view->environment, error))
        return false;
    uint64_t address;
    memcpy(&address, value->bytes, sizeof address);
    *value = value_at(object->type->target, address);
    return value_member(value, name, error);
}

bool names_lookup(void *context, const char *name, struct binding *binding, struct value *value,
                  struct error *error)
{
    struct frame_view *view = context;
    const struct debugger *debugger = view->debugger;
    const struct kernel *kernel =
        debugger->timeline.launch ? debugger_config(debugger)->kernel : NULL;
    const void *scope = view->frame ? view->frame->scope : NULL;
    if (!binding->kind || binding->scope != scope || binding->kernel != kernel) {
        *binding = (struct binding){.scope = scope, .kernel = kernel};
        find_meaning(view, name, binding);
    }
    switch ((enum meaning)binding->kind) {
    case MEANS_LOCAL:
        return names_local_value(view, binding->meaning, value, error);
    case MEANS_MEMBER:
        return member_value(view, binding->meaning, name, value, error);
    case MEANS_BUILT_IN:
        *value = built_in_value(view, (const char *const *)binding->meaning - built_ins);
        return true;
    case MEANS_ARGUMENT:
        return kernel && current_argument_value(view, binding->meaning, value, error);
    case MEANS_SEVERAL: {
        const struct global *global = binding->meaning;
        return FAIL(error, "\"%s\" is ambiguous here: it may be %s or %s", name, global->name,
                    global->rival);
    }
    case MEANS_VARIABLE:
        *value = names_variable_value(view, binding->meaning, type_of_variable(binding->meaning));
        return true;
    default:
        return name[0] == '$' ? history_find(&debugger->history, name, value, error)
                              : explain_unknown(view, name, error);
    }
}

const struct type *names_type_in_frame(const struct frame_view *view, const char *name)
{
    const struct local *local = find_local(view, name);
    const struct local *object = local ? NULL : find_object_with(view, name);
    const struct cuemu_variable *variable = find_variable(view->debugger, name, NULL);
    struct type_member member;
    if (local)
        return local->type;
    if (object && type_find_member(object->type->target, name, &member))
        return member.type;
    if (find_built_in(name))
        return built_in_value(view, find_built_in(name) - built_ins).type;
    if (variable)
        return type_of_variable(variable);
    const struct global *global = find_global(view, name);
    return global ? global->local.type : NULL;
}

const struct type *names_find_type(void *context, const char *name)
{
    const struct frame_view *view = context;
    const struct scope *scope = view->frame ? view->frame->scope : NULL;
    static struct map known;
    uintptr_t pc = unit_pc(view);
    uint64_t key = hash_string(hash_number(pc, (uintptr_t)scope), name);
    const struct type *type = map_get(&known, key);
    if (type)
        return type;
    type = scope ? scope_find_type(scope, name) : NULL;
    if (!type)
        type = pc ? type_find(pc, name) : type_builtin(name);
    map_put(&known, key, (void *)type);
    return type;
}
