/* base.h - what all translated PTX needs. This folder is no interface for users.
 *
 * Each other header here serves the table of its name in emu/ptx/rows, and is included only if one
 * of that table's rows is used.
 */
#ifndef CUEMU_PTX_BASE_H
#define CUEMU_PTX_BASE_H

#include "../device/all.h"

#endif
