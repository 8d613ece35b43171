/* host.h - what the plugin does for a .cu file because it is compiled twice and joined.
 *
 * On the host side a kernel becomes a stub that launches it, other device code is dropped, and a
 * cuemu_host_unit lists the stubs and the copies of device variables.
 */
#ifndef CUEMU_PLUGIN_HOST_H
#define CUEMU_PLUGIN_HOST_H

/* For side=host, after the attributes are registered and in place of the device pass. */
void register_host_pass(const char *plugin_name);

#endif
