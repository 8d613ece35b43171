/* wire.h - a finding as bytes, for another process of the same build of cuemu. */
#ifndef CUEMU_REPORT_WIRE_H
#define CUEMU_REPORT_WIRE_H

#include "base/text.h"
#include "report/finding.h"

void wire_write(const struct finding *finding, struct text *bytes);

/* A new finding. Its fold key is the same for the same fault in every process. Bytes that are cut
 * short give empty members, never a bad access. */
struct finding *wire_read(const char *bytes, size_t size);

#endif
