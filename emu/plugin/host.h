/* host.h - what the plugin does for a .cu file because it is compiled twice and joined.
 *
 * On the host side a kernel becomes a stub that launches it, other device code is dropped, and a
 * cuemu_host_unit lists the stubs and the copies of device variables.
 */
#ifndef CUEMU_PLUGIN_HOST_H
#define CUEMU_PLUGIN_HOST_H

/* For side=host, after the attributes are registered and in place of the device pass. */
void register_host_pass(const char *plugin_name);

/* The part of that which emits the cuemu_host_unit. */
void register_host_table(const char *plugin_name);

/* The part that calls cuemu_rt_host_use before host code uses its copy of a device variable. */
void register_host_uses(const char *plugin_name);

/* The two parts that keep the promises of cuemu/runtime/sharing.h. The second is all that
 * side=plain does, with weak references. */
void register_managed_variables(const char *plugin_name);
void register_host_accesses(const char *plugin_name, bool is_weak);

/* For side=device: gives the public symbols of C++ device code the suffix ".device", so that they
 * link with each other and never with the host's. It also refuses launches in device code. */
void register_device_linkage(const char *plugin_name);

/* For the argument headers=FOLDER, while preprocessing: cuPrintf comes from that folder, even if
 * the program has a copy of NVIDIA's beside it. */
void prefer_own_headers(const char *folder);

#endif
