/* The call instruction. */
#include "base/alloc.h"
#include "ptx/operand.h"

#include <string.h>

/* What a GPU's driver supplies. Each is cuemu_ptx_call_NAME in control.h. */
static const struct {
    const char *name;
    size_t parameter_count, result_count;
} supplied[] = {{"vprintf", 2, 1}, {"malloc", 1, 1}, {"free", 1, 0}, {"__assertfail", 5, 0}};

struct call {
    const struct ptx_operand *results, *arguments;
    const struct ptx_value *target, *prototype;
};

static bool read_call(struct ptx_writer *writer, const struct ptx_instruction *instruction,
                      struct call *call)
{
    static const struct ptx_operand none = {.kind = PTX_OPERAND_LIST};
    const struct ptx_operand *const operands = instruction->operands;
    const size_t count = instruction->operand_count;
    size_t at = 0;
    call->results = at < count && operands[at].kind == PTX_OPERAND_LIST ? &operands[at++] : &none;
    call->target =
        at < count && operands[at].kind == PTX_OPERAND_SCALAR ? &operands[at++].value : NULL;
    call->arguments = at < count && operands[at].kind == PTX_OPERAND_LIST ? &operands[at++] : &none;
    call->prototype =
        at < count && operands[at].kind == PTX_OPERAND_SCALAR ? &operands[at++].value : NULL;
    if (strcmp(instruction->mnemonic, "call") != 0 &&
        strcmp(instruction->mnemonic, "call.uni") != 0)
        return FAIL(writer->error, "cuemu does not support '%s'", instruction->mnemonic);
    return (at == count && call->target && call->target->name) ||
           FAIL(writer->error, "a call is written 'call (result), function, (arguments);'");
}

const struct ptx_type *ptx_passed_type(const struct ptx_declaration *parameter)
{
    const struct ptx_type *const type = parameter->type;
    return type->class == PTX_CLASS_PREDICATE ? type : ptx_type_untyped(type);
}

const char *ptx_passed_type_in_c(struct ptx_writer *writer, const struct ptx_declaration *parameter)
{
    return parameter->is_array ? ptx_parameter_type(writer, parameter)
                               : ptx_type_in_c(ptx_passed_type(parameter));
}

const char *ptx_result_type(struct ptx_writer *writer, const struct ptx_signature *signature)
{
    return signature->result_count ? ptx_passed_type_in_c(writer, signature->results) : "void";
}

static const char *pointer_type(struct ptx_writer *writer, const struct ptx_signature *signature)
{
    const char *list = signature->parameter_count ? "" : "void";
    for (size_t i = 0; i < signature->parameter_count; i++)
        list = ptx_format(writer->arena, "%s%s%s", list, i ? ", " : "",
                          ptx_passed_type_in_c(writer, &signature->parameters[i]));
    return ptx_format(writer->arena, "%s (*)(%s)", ptx_result_type(writer, signature), list);
}

static const char *find_supplied(struct ptx_writer *writer, const struct ptx_function *function)
{
    bool is_scalar = true;
    for (size_t i = 0; i < function->signature.parameter_count; i++)
        is_scalar &= !function->signature.parameters[i].is_array;
    for (size_t i = 0; is_scalar && i < COUNT_OF(supplied); i++) {
        if (strcmp(supplied[i].name, function->name) == 0 &&
            supplied[i].parameter_count == function->signature.parameter_count &&
            supplied[i].result_count == function->signature.result_count &&
            !(supplied[i].result_count && function->signature.results->is_array)) {
            ptx_need_header(writer, "control.h");
            return ptx_format(writer->arena, "cuemu_ptx_call_%s",
                              function->name + strspn(function->name, "_"));
        }
    }
    error_set(writer->error, "'%s' is called, but not defined in this file: %s", function->name,
              strstr(function->name, "cuda")
                  ? "cuemu does not support runtime calls from device code"
                  : "cuemu does not link PTX files");
    return NULL;
}

/* The callee as a C expression, or NULL. */
static const char *find_callee(struct ptx_writer *writer, const struct call *call,
                               const struct ptx_signature **signature)
{
    struct ptx_symbol *const symbol = ptx_find(writer, call->target->name);
    if (!symbol)
        return NULL;
    if (symbol->kind == PTX_SYMBOL_FUNCTION && !symbol->function->is_kernel) {
        *signature = &symbol->function->signature;
        return symbol->function->has_body ? ptx_use(writer, symbol)
                                          : find_supplied(writer, symbol->function);
    }
    const struct ptx_symbol *const prototype =
        call->prototype && call->prototype->name
            ? ptx_scope_find(&writer->scope, call->prototype->name)
            : NULL;
    if (!prototype || prototype->kind != PTX_SYMBOL_LABEL ||
        prototype->statement->kind != PTX_STATEMENT_PROTOTYPE || !prototype->statement->prototype) {
        error_set(writer->error,
                  "'%s' is no .func, and cuemu supports a call through a pointer "
                  "only with a .callprototype",
                  symbol->name);
        return NULL;
    }
    *signature = prototype->statement->prototype;
    const char *const pointer = ptx_read(writer, call->target, ptx_type_find("b64"));
    return pointer
               ? ptx_format(writer->arena, "((%s)%s)", pointer_type(writer, *signature), pointer)
               : NULL;
}

/* Sets *symbol if the value is a .param variable, and leaves registers and numbers alone. */
static bool find_parameter(struct ptx_writer *writer, const struct ptx_value *value,
                           const struct ptx_declaration *wanted, struct ptx_symbol **symbol)
{
    *symbol = value->name ? ptx_scope_find(&writer->scope, value->name) : NULL;
    if (!ptx_symbol_is_in(*symbol, PTX_SPACE_PARAMETER))
        *symbol = NULL;
    const struct ptx_declaration *const own = *symbol ? (*symbol)->declaration : NULL;
    const bool fits = wanted->is_array || (own && own->is_array)
                          ? own && strcmp(ptx_parameter_type(writer, own),
                                          ptx_parameter_type(writer, wanted)) == 0
                          : true;
    return fits || FAIL(writer->error, "'%s' differs from the function's '%s' in size or alignment",
                        value->name ?: "a number", wanted->name);
}

static const char *pass_argument(struct ptx_writer *writer, const struct ptx_value *value,
                                 const struct ptx_declaration *parameter)
{
    struct ptx_symbol *symbol;
    if (!find_parameter(writer, value, parameter, &symbol))
        return NULL;
    if (!symbol)
        return ptx_read(writer, value, ptx_passed_type(parameter));
    const char *const name = ptx_use(writer, symbol);
    return parameter->is_array
               ? name
               : ptx_convert(writer, name, symbol->declaration->type, ptx_passed_type(parameter));
}

static const char *take_result(struct ptx_writer *writer, const struct ptx_value *value,
                               const struct ptx_declaration *result, const char *code)
{
    struct ptx_symbol *symbol;
    if (!find_parameter(writer, value, result, &symbol))
        return NULL;
    if (!symbol)
        return ptx_assign(writer, value, ptx_passed_type(result), code);
    return ptx_format(writer->arena, "%s = %s;", ptx_use(writer, symbol),
                      result->is_array ? code
                                       : ptx_convert(writer, code, ptx_passed_type(result),
                                                     symbol->declaration->type));
}

bool ptx_write_call(struct ptx_writer *writer, const struct ptx_instruction *instruction)
{
    struct call call;
    const struct ptx_signature *signature = NULL;
    const char *code =
        read_call(writer, instruction, &call) ? find_callee(writer, &call, &signature) : NULL;
    if (!code)
        return false;
    if (signature->result_count > 1)
        return FAIL(writer->error, "cuemu does not support a function with several results");
    if (call.arguments->count != signature->parameter_count ||
        call.results->count != signature->result_count)
        return FAIL(writer->error, "'%s' takes %zu argument%s and gives %s result",
                    call.target->name, signature->parameter_count,
                    text_plural(signature->parameter_count),
                    signature->result_count ? "one" : "no");
    struct text arguments = {0};
    for (size_t i = 0; code && i < signature->parameter_count; i++) {
        const char *const argument =
            pass_argument(writer, &call.arguments->elements[i], &signature->parameters[i]);
        text_addf(&arguments, "%s%s", i ? ", " : "", argument ?: "");
        code = argument ? code : NULL;
    }
    code = code ? ptx_format(writer->arena, "%s(%s)", code, text_string(&arguments)) : NULL;
    text_free(&arguments);
    if (code && signature->result_count)
        code = take_result(writer, call.results->elements, signature->results, code);
    if (code)
        text_addf(&writer->code, "%s; ", code);
    return code != NULL;
}
