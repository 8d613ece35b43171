#include "assembly.h"

#include "emit.h"
#include "unit.h"

#include <cuemu/ptx/marks.h>

bool is_refused_assembly(const gimple *statement)
{
    const gasm *assembly = dyn_cast<const gasm *>(statement);
    const char *text = assembly ? gimple_asm_string(assembly) : "";
    return text[strspn(text, " \t\n")];
}

std::string reason_to_refuse(const gimple *assembly)
{
    const char *text = gimple_asm_string(as_a<const gasm *>(assembly));
    const char *start = strstr(text, CUEMU_REFUSAL_START);
    std::string reason = "inline PTX: ";
    if (!start)
        return reason + "cuemu cannot read '" + text + "' as an instruction";
    const char *end = text + strlen(text) - strlen(CUEMU_REFUSAL_END);
    for (const char *at = start + strlen(CUEMU_REFUSAL_START); at < end; at++)
        reason += *at == '%' ? *++at : *at;
    return reason;
}

void disarm_assembly(gimple *assembly)
{
    sequence code(assembly);
    code.call(RUNTIME(cuemu_rt_misuse),
              {address_of(new_site(assembly)), string_constant("api-misuse"),
               string_constant(reason_to_refuse(assembly)),
               string_constant("write it in CUDA C++, or with instructions that cuemu supports.")});
    gasm *statement = as_a<gasm *>(assembly);
    for (unsigned i = 0; i < gimple_asm_noutputs(statement); i++) {
        tree output = TREE_VALUE(gimple_asm_output_op(statement, i));
        if (TREE_CODE(output) == SSA_NAME)
            replace_uses_by(output, build_zero_cst(TREE_TYPE(output)));
    }
    code.insert_before(assembly);
    remove_statement(assembly);
}
