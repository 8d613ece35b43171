/* options.h - the compiler flags that device code depends on, which no command line can undo. */
#ifndef CUEMU_PLUGIN_OPTIONS_H
#define CUEMU_PLUGIN_OPTIONS_H

/* While the plugin is being loaded. */
void set_device_options();

/* From the first token to the end of the device pass the compiler acts as it does at -O0. */
void hold_optimization();
void release_optimization();

/* True unless -ffp-contract=off was given. The plugin does the fusing, at every level. */
bool is_fusing();

/* Whether the user asked for -O1 or more. */
bool is_optimizing();

#endif
