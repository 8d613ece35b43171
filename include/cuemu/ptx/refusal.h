/* refusal.h - how an asm statement says why cuemu cannot run it.
 *
 * The reason is a comment in the statement's text, and the plugin makes it an error if a kernel can
 * reach the statement. In it, % comes before each of % { | }.
 */
#ifndef CUEMU_PTX_REFUSAL_H
#define CUEMU_PTX_REFUSAL_H

#define CUEMU_REFUSAL_START "/* cuemu: "
#define CUEMU_REFUSAL_END " */"
#define CUEMU_PTX_REFUSE(reason) __asm__(CUEMU_REFUSAL_START reason CUEMU_REFUSAL_END)

#endif
