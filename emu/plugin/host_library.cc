/* The part of host_memory.h that knows what library functions do with their arguments. */
#include "host_memory.h"

#include "attributes.h"
#include "emit.h"

namespace
{

/* The size is the product of up to two other arguments. Without any, the first byte
 * stands for all of a plain buffer, and the other kinds get SIZE_MAX. */
struct buffer_argument {
    const char *functions; /* each between spaces */
    unsigned pointer;
    cuemu_host_access kind;
    int size = -1, count = -1;
};

const buffer_argument buffer_arguments[] = {
    {" memcpy memmove mempcpy memcmp bcmp memcmp_eq ", 1, CUEMU_HOST_LOADS, 2},
    {" memcmp bcmp memcmp_eq bcopy ", 0, CUEMU_HOST_LOADS, 2},
    {" memcpy memmove mempcpy memset strncpy stpncpy ", 0, CUEMU_HOST_STORES, 2},
    {" bzero explicit_bzero getrandom ", 0, CUEMU_HOST_STORES, 1},
    {" bcopy read pread pread64 recv recvfrom istream::read ", 1, CUEMU_HOST_STORES, 2},
    {" write pwrite pwrite64 send sendto ostream::write string::append ", 1, CUEMU_HOST_LOADS, 2},
    {" string::replace ", 3, CUEMU_HOST_LOADS, 4},
    {" fwrite qsort ", 0, CUEMU_HOST_LOADS, 1, 2},
    {" fread qsort ", 0, CUEMU_HOST_STORES, 1, 2},
    {" checked-fread ", 0, CUEMU_HOST_STORES, 2, 3},
    {" writev pwritev pwritev64 ", 1, CUEMU_HOST_LOADS_PARTS, 2},
    {" readv preadv preadv64 ", 1, CUEMU_HOST_STORES_PARTS, 2},
    {" sendmsg ", 1, CUEMU_HOST_LOADS_PARTS},
    {" recvmsg ", 1, CUEMU_HOST_STORES_PARTS},
    {" memchr ", 0, CUEMU_HOST_LOADS},
    {" strcpy stpcpy sprintf snprintf vsprintf vsnprintf fgets ", 0, CUEMU_HOST_STORES},
    {" strlen strdup strcat strrchr puts fputs ", 0, CUEMU_HOST_LOADS_STRING},
    {" strcpy stpcpy strcat string::from_text ", 1, CUEMU_HOST_LOADS_STRING},
    {" strnlen strndup ", 0, CUEMU_HOST_LOADS_STRING, 1},
    {" strncpy stpncpy strncat ", 1, CUEMU_HOST_LOADS_STRING, 2},
};

#define STRING_SYMBOL "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"

/* The C++ library's own compiled functions, by how their symbols start. */
const std::pair<const char *, const char *> library_symbols[] = {
    {"_ZNSi4readEPc", "istream::read"},
    {"_ZNSo5writeEPKc", "ostream::write"},
    {"_ZSt16__ostream_insertIc", "ostream::write"},
    {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "string::from_text"},
    {STRING_SYMBOL "9_M_appendEPKcm", "string::append"},
    {STRING_SYMBOL "6appendEPKcm", "string::append"},
    {STRING_SYMBOL "6assignEPKcm", "string::append"},
    {STRING_SYMBOL "C1EPKcm", "string::append"},
    {STRING_SYMBOL "7_S_copyEPcPKcm", "string::append"},
    {STRING_SYMBOL "13_S_copy_charsEPcPKc", "string::from_range"},
    {STRING_SYMBOL "13_S_copy_charsEPcS", "string::from_range"},
    {STRING_SYMBOL "12_M_constructIP", "string::from_range"},
    {STRING_SYMBOL "10_M_replaceEmmPKcm", "string::replace"},
    {STRING_SYMBOL "6appendEPKc", "string::from_text"},
    {STRING_SYMBOL "6assignEPKc", "string::from_text"},
    {STRING_SYMBOL "aSEPKc", "string::from_text"},
    {STRING_SYMBOL "pLEPKc", "string::from_text"},
    {STRING_SYMBOL "C1EPKcRK", "string::from_text"},
};

bool remove_suffix(std::string &name, const std::string &suffix)
{
    bool has_it = name.size() > suffix.size() && name.substr(name.size() - suffix.size()) == suffix;
    if (has_it)
        name.resize(name.size() - suffix.size());
    return has_it;
}

/* The name under which the table has it. The checked fread has its arguments in other places. */
std::string table_name(tree function)
{
    std::string name = library_name(function);
    for (auto [start, known_as] : library_symbols)
        if (name.empty() && startswith(symbol_name(function), start))
            return known_as;
    if (name == "__fread_chk" || name == "__fread_unlocked_chk")
        return "checked-fread";
    if (remove_suffix(name, "_chk") || remove_suffix(name, "_alias"))
        name.erase(0, name.find_first_not_of('_'));
    remove_suffix(name, "_unlocked");
    return name;
}

tree pointer_argument(const gcall *call, unsigned index)
{
    tree argument = index < gimple_call_num_args(call) ? gimple_call_arg(call, index) : NULL_TREE;
    if (!argument || !POINTER_TYPE_P(TREE_TYPE(argument)) || integer_zerop(argument) ||
        FUNC_OR_METHOD_TYPE_P(TREE_TYPE(TREE_TYPE(argument))))
        return NULL_TREE;
    return TREE_CODE(argument) == ADDR_EXPR && c_getstr(argument) ? NULL_TREE : argument;
}

/* A program may have a function of its own by the same name, with other parameters. */
tree size_argument(const gcall *call, int index, tree otherwise)
{
    if (index < 0)
        return otherwise;
    tree argument =
        unsigned(index) < gimple_call_num_args(call) ? gimple_call_arg(call, index) : NULL_TREE;
    return argument && INTEGRAL_TYPE_P(TREE_TYPE(argument)) ? fold_convert(size_type_node, argument)
                                                            : word(0);
}

/* Follows one conversion of printf's from after its '%', and gives the most that a %s reads. */
tree skip_to_conversion(const gcall *call, const char *&at, unsigned &argument)
{
    tree bound = word(SIZE_MAX);
    for (; *at && strchr("-+ #'.*0123456789hlLqjzt", *at); at++) {
        if (*at == '.')
            bound = at[1] == '*' ? size_argument(call, argument, bound) : word(atoi(at + 1));
        argument += *at == '*';
    }
    return bound;
}

void add_printed_strings(const gcall *call, const char *format, unsigned argument,
                         std::vector<host_memory_use> &uses)
{
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 1, '%')) {
        tree bound = skip_to_conversion(call, ++at, argument);
        if (!*at || *at == '$')
            return;
        tree pointer = *at == 's' ? pointer_argument(call, argument) : NULL_TREE;
        if (pointer)
            uses.push_back({pointer, bound, CUEMU_HOST_LOADS_STRING});
        argument += *at != '%' && *at != 'm';
    }
}

/* Any function with a format attribute, so the program's own loggers too. */
bool add_formatted(const gcall *call, std::vector<host_memory_use> &uses)
{
    tree attribute =
        lookup_attribute("format", TYPE_ATTRIBUTES(TREE_TYPE(gimple_call_fndecl(call))));
    tree words = attribute ? TREE_VALUE(attribute) : NULL_TREE;
    if (list_length(words) != 3 || TREE_CODE(TREE_VALUE(words)) != IDENTIFIER_NODE)
        return false;
    tree position = TREE_VALUE(TREE_CHAIN(words)), rest = TREE_VALUE(tree_last(words));
    unsigned count = gimple_call_num_args(call);
    if (!tree_fits_uhwi_p(position) || !tree_fits_uhwi_p(rest) ||
        tree_to_uhwi(position) - 1 >= count || tree_to_uhwi(rest) == 0)
        return true;
    const char *style = IDENTIFIER_POINTER(TREE_VALUE(words));
    const char *format = c_getstr(gimple_call_arg(call, tree_to_uhwi(position) - 1));
    unsigned first = tree_to_uhwi(rest) - 1;
    if (format && strstr(style, "printf"))
        add_printed_strings(call, format, first, uses);
    for (unsigned i = first; i < count && strstr(style, "scanf"); i++)
        if (tree pointer = pointer_argument(call, i))
            uses.push_back({pointer, word(1), CUEMU_HOST_STORES});
    return true;
}

/* A C function of the system's reads at least the first of what a pointer to const points to. */
void add_const_arguments(const gcall *call, std::vector<host_memory_use> &uses)
{
    tree parameter = TYPE_ARG_TYPES(TREE_TYPE(gimple_call_fndecl(call)));
    for (unsigned i = 0; parameter; i++, parameter = TREE_CHAIN(parameter)) {
        tree type = TREE_VALUE(parameter), pointer = pointer_argument(call, i);
        if (pointer && POINTER_TYPE_P(type) && TYPE_READONLY(TREE_TYPE(type)) &&
            !VOID_TYPE_P(TREE_TYPE(type)))
            uses.push_back({pointer, word(1), CUEMU_HOST_LOADS});
    }
}

void add_passed_pointers(const gcall *call, std::vector<host_memory_use> &uses)
{
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        if (tree pointer = pointer_argument(call, i))
            uses.push_back({pointer, word(1), CUEMU_HOST_LOADS, gimple_call_fn(call)});
}

} // namespace

std::string library_name(tree function)
{
    if (!function || !DECL_NAME(function) ||
        (lang_GNU_CXX() && !DECL_EXTERN_C_P(function) && !fndecl_built_in_p(function)))
        return "";
    const char *name = IDENTIFIER_POINTER(DECL_NAME(function));
    return startswith(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

bool add_known_buffers(const gcall *call, std::vector<host_memory_use> &uses)
{
    std::string name = table_name(gimple_call_fndecl(call));
    if (name == "string::from_range" && pointer_argument(call, 1) && pointer_argument(call, 2)) {
        tree first = pointer_argument(call, 1), end = pointer_argument(call, 2);
        uses.push_back({first,
                        fold_build2(MINUS_EXPR, size_type_node, fold_convert(size_type_node, end),
                                    fold_convert(size_type_node, first)),
                        CUEMU_HOST_LOADS});
    }
    bool is_known = false;
    for (const buffer_argument &each : buffer_arguments) {
        if (!strstr(each.functions, (" " + name + " ").c_str()))
            continue;
        is_known = true;
        tree unsized =
            word(each.kind == CUEMU_HOST_LOADS || each.kind == CUEMU_HOST_STORES ? 1 : SIZE_MAX);
        if (tree pointer = pointer_argument(call, each.pointer))
            uses.push_back(
                {pointer,
                 fold_build2(MULT_EXPR, size_type_node, size_argument(call, each.size, unsized),
                             size_argument(call, each.count, word(1))),
                 each.kind});
    }
    return is_known;
}

void add_library_uses(gcall *call, std::vector<host_memory_use> &uses)
{
    tree function = gimple_call_fndecl(call);
    if (!function || is_cuemu_header(DECL_SOURCE_LOCATION(function)) ||
        !runtime_name(call).empty() || fndecl_built_in_p(function, BUILT_IN_MD))
        return;
    bool is_formatted = add_formatted(call, uses);
    bool is_systems = DECL_IN_SYSTEM_HEADER(function) || fndecl_built_in_p(function);
    if (!DECL_EXTERNAL(function) || (is_systems && add_known_buffers(call, uses)))
        return;
    if (is_systems && !library_name(function).empty())
        add_const_arguments(call, uses);
    else if (!is_systems && !is_formatted && !is_kernel(function) && !DECL_ARTIFICIAL(function))
        add_passed_pointers(call, uses);
}
