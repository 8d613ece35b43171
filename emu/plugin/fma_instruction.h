/* fma_instruction.h - fma and fmaf as one instruction, without a build that needs it.
 *
 * On x86-64 the code asks at run time whether the processor has the instruction, and else calls
 * the emulator, which gives the same bits.
 */
#ifndef CUEMU_PLUGIN_FMA_INSTRUCTION_H
#define CUEMU_PLUGIN_FMA_INSTRUCTION_H

void register_fma_instruction_pass(const char *plugin_name);

#endif
