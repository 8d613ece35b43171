/* attributes.h - CUDA's qualifiers as GCC attributes, and what they say about a declaration. */
#ifndef CUEMU_PLUGIN_ATTRIBUTES_H
#define CUEMU_PLUGIN_ATTRIBUTES_H

#include "gcc.h"

/* The callback for PLUGIN_ATTRIBUTES. */
void register_attributes(void *, void *);

bool has_attribute(const_tree decl, const char *name);
bool is_kernel(const_tree decl);
bool is_shared_variable(const_tree decl);

/* __device__, __constant__ or __managed__, or of a class that is marked __device__. */
bool is_device_variable(const_tree decl);

/* Fills in what __launch_bounds__ and __cluster_dims__ say. */
void read_launch_limits(const_tree kernel, cuemu_kernel &fields);

/* The argument of CUEMU_GIVES, or 0. */
uint32_t traits_given_by(const_tree callee);

bool is_cuemu_header(location_t location);

/* Qualified and with template arguments, but without parameters. */
std::string source_name(tree decl);
const char *symbol_name(tree decl);

#endif
