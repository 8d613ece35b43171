#include "arithmetic_marks.h"

#include "attributes.h"
#include "emit.h"
#include "storage.h"

namespace
{

/* A statement's uid is copied with it, and is free until control.cc numbers the statements. */
enum : unsigned {
    MAY_FUSE = 1,
    IS_INSTRUCTION = 2,
    HAS_FTZ = 4,
    IS_APPROXIMATE = 8,
    MARK_BITS = 15,
    MARKED = 0xf05ed0,
};

std::map<const gimple *, arithmetic_mark> arithmetic_marks;

/* cuemu's headers round where a GPU's instructions do, but CUDA's complex numbers are plain C. */
unsigned mark_bits_of(tree function)
{
    if (!is_cuemu_header(DECL_SOURCE_LOCATION(function)))
        return MAY_FUSE;
    const std::string name = source_name(function), ftz = "_ftz";
    if (!startswith(name.c_str(), "cuemu_ptx_"))
        return strcmp(lbasename(DECL_SOURCE_FILE(function)), "cuComplex.h") == 0 ? +MAY_FUSE : 0;
    return IS_INSTRUCTION | startswith(name.c_str(), "cuemu_ptx_fusable_") * MAY_FUSE |
           startswith(name.c_str(), "cuemu_ptx_approx_") * IS_APPROXIMATE |
           (name.compare(name.size() - ftz.size(), ftz.size(), ftz) == 0) * HAS_FTZ;
}

} // namespace

void mark_arithmetic()
{
    const unsigned bits = mark_bits_of(current_function_decl);
    for (gimple *statement : all_statements())
        gimple_set_uid(statement, MARKED | bits);
}

void collect_arithmetic_marks(const std::vector<tree> &functions)
{
    for (tree function : functions)
        for (const gimple *statement : statements_of(function))
            if (const unsigned uid = gimple_uid(statement); (uid & ~MARK_BITS) == MARKED)
                arithmetic_marks[statement] = {(uid & MAY_FUSE) != 0, (uid & IS_INSTRUCTION) != 0,
                                               (uid & HAS_FTZ) != 0, (uid & IS_APPROXIMATE) != 0};
}

arithmetic_mark arithmetic_mark_of(const gimple *statement)
{
    const auto found = arithmetic_marks.find(statement);
    return found == arithmetic_marks.end() ? arithmetic_mark{} : found->second;
}

void copy_arithmetic_mark(const gimple *to, const gimple *from)
{
    arithmetic_marks[to] = arithmetic_mark_of(from);
}
