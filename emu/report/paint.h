/* paint.h - the colours of reports. */
#ifndef CUEMU_REPORT_PAINT_H
#define CUEMU_REPORT_PAINT_H

#include "base/text.h"

#include <stdbool.h>

#define PAINT_ERROR "1;31"
#define PAINT_WARNING "1;33"
#define PAINT_NOTE "1;36"
#define PAINT_HELP "1;32"
#define PAINT_GUTTER "34"
#define PAINT_STRONG "1"
#define PAINT_PLAIN "0"

static inline void paint(struct text *out, const char *code, bool colour)
{
    if (colour)
        text_addf(out, "\033[%sm", code);
}

#endif
