/* demangle.h - the names behind nvcc's and GCC's symbols.
 *
 * The two name alike but for internal linkage, for which each adds scopes of its own. Those are
 * left out. A symbol that is not mangled, or is too long, is its own name. The caller frees each
 * result.
 */
#ifndef CUEMU_PTX_DEMANGLE_H
#define CUEMU_PTX_DEMANGLE_H

/* "ns::scale<float>" */
char *demangle_name(const char *symbol);

/* "void ns::scale<float>(float*, int)" */
char *demangle_signature(const char *symbol);

#endif
