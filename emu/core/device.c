#include "core/device.h"

void device_report(struct device *device, struct finding *finding)
{
    if (checks_include(device->options.checks | CHECKS_ALWAYS, finding->kind))
        finding_list_add(&device->findings, finding);
    else
        finding_free(finding);
}

void device_unchecked(struct device *device, enum finding_kind check, const char *reason)
{
    if (checks_include(device->options.checks, check))
        finding_list_add_unchecked(&device->findings, check, reason);
}

void device_notice(struct device *device, const char *text)
{
    if (!map_put(&device->notices, hash_string(0, text), device) && device->hooks.notice)
        device->hooks.notice(device->hooks.context, text);
}
