/* emit.h - building statements and branches in the current function, which is in SSA form. */
#ifndef CUEMU_PLUGIN_EMIT_H
#define CUEMU_PLUGIN_EMIT_H

#include "gcc.h"

/* Keeps a tree from the garbage collector, which runs between passes. */
tree keep(tree node);
void register_kept_trees(const char *plugin_name);

/* The tree for a type in a signature of the runtime. All pointers are one, as are all words. */
template <typename T> struct abi_type {
    static tree node()
    {
        if constexpr (std::is_void_v<T>)
            return void_type_node;
        else if constexpr (std::is_pointer_v<T>)
            return ptr_type_node;
        else if constexpr (std::is_floating_point_v<T>)
            return std::is_same_v<T, float> ? float_type_node : double_type_node;
        else if constexpr (sizeof(T) == sizeof(size_t))
            return size_type_node;
        else {
            static_assert(sizeof(T) == sizeof(int), "no tree is chosen for this type");
            return std::is_signed_v<T> ? integer_type_node : unsigned_type_node;
        }
    }
};

template <typename Result, typename... Parameters> struct abi_signature {
    static tree node()
    {
        return build_function_type_list(abi_type<Result>::node(), abi_type<Parameters>::node()...,
                                        NULL_TREE);
    }
};

/* Deduced, since to Clang `noreturn` is part of a function's type. It is never called. */
template <typename Result, typename... Parameters>
abi_signature<Result, Parameters...> signature_of(Result (*)(Parameters...));

/* A cuemu_rt_ function, with the signature that its header gives it. */
#define RUNTIME(name) runtime(#name, decltype(signature_of(name))::node)
tree runtime(const std::string &name, tree (*type)());

/* What follows cuemu_rt_ in the name of the function that the statement calls, else "". */
std::string runtime_name(const gimple *statement);

/* A variable that is defined elsewhere, and a part of one that is the emulator's for each worker.
 */
tree declare_external(const char *symbol, size_t bytes);
tree thread_local_field(tree variable, tree type, size_t offset);

/* Memory at pointer + offset, which may alias anything. */
tree memory_at(tree type, tree pointer, HOST_WIDE_INT offset = 0);
tree address_in(tree decl, HOST_WIDE_INT offset = 0);
tree running_field(tree type, size_t offset);
tree new_local(tree type);

inline tree word(unsigned HOST_WIDE_INT value)
{
    return build_int_cstu(size_type_node, value);
}

/* Statements that are not in the function yet. They all have one location. */
class sequence
{
public:
    explicit sequence(location_t where) : location(where) {}
    explicit sequence(const gimple *like) : location(gimple_location(like)) {}

    void add(gimple *statement);
    tree unary(tree_code code, tree type, tree operand);
    tree binary(tree_code code, tree left, tree right); /* has the type of left */
    tree compare(tree_code code, tree left, tree right);
    tree select(tree condition, tree if_true, tree if_false);
    tree convert(tree type, tree value);
    tree evaluate(tree expression);
    tree load(tree reference);
    void store(tree reference, tree value);
    tree call(tree callee, std::initializer_list<tree> arguments);

    void insert_before(gimple *statement);
    void insert_after(gimple *statement);
    void append_to(basic_block block);

    bool empty() const { return gimple_seq_empty_p(statements); }
    const location_t location;

private:
    tree assign(tree type, tree_code code, tree first, tree second, tree third);
    gimple_seq statements = nullptr;
};

struct condition {
    tree_code code;
    tree left, right;
};

/* Puts `head; if (test) taken; else otherwise;` in front of a statement. */
class diamond
{
public:
    diamond(gimple *before, sequence &head, condition test, sequence &taken,
            sequence *otherwise = nullptr,
            profile_probability chance = profile_probability::very_unlikely());

    /* A second test, made if the first is false. There must be an `otherwise`. */
    void also_take_if(sequence &head, condition test);

    /* The value, after the branch, that is the first if it was taken and else the second. */
    tree merge(tree if_taken, tree if_not) const;

private:
    edge from_taken, from_otherwise;
};

/* Whether the statement is none of the program's: it marks a lifetime, or zeroes a new local. */
bool is_bookkeeping(const gimple *statement);

/* Turns an assignment into a copy of the value to the same place. */
void replace_value(gimple *assignment, tree value);
void remove_statement(gimple *statement);

/* A statement that does nothing, to build in front of. Remove it afterwards. */
gimple *anchor_on_edge(edge place);

std::vector<gimple *> all_statements();

/* Brings virtual operands, SSA names and the call graph up to date after any of the above. */
void finish_changes();

#endif
