#include "agent/measure/private_run.h"

#include "agent/host/host.h"
#include "agent/process/interrupt.h"
#include "common/base/text.h"

static bool detect(PrivateRun *local, Error *err)
{
    Host host;

    if (!host_detect(&host, err))
        return false;
    local->system = host.system;
    local->mac = (LocalMac){.chip = host.chip, .os = host.os, .simulated = host.system.simulated};
    text_copy(local->mac.description, sizeof local->mac.description, host.description);

    const bool ok = host_check(&host, err);
    host_free(&host);
    return ok;
}

bool private_run_open(PrivateRun *local, Error *err)
{
    Home home;

    if (!detect(local, err) || !home_find(&home, err) || !home_lock(&home, &local->lock, err))
        return false;
    local->wakefulness = iokit_keep_awake();
    interrupt_catch();
    return true;
}

void private_run_close(PrivateRun *local)
{
    interrupt_release();
    iokit_let_sleep(&local->wakefulness);
    home_unlock(&local->lock);
}

void private_run_write_mac(const LocalMac *mac, JsonWriter *json)
{
    json_open_object(json, "host");
    json_put_text(json, "chip", text_or(mac->chip.name, NULL));
    json_put_text(json, "os_version", text_or(mac->os.version, NULL));
    json_put_text(json, "os_build", text_or(mac->os.build, NULL));
    json_close(json);
}
