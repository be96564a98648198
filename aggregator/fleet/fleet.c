#include "aggregator/fleet/fleet.h"

#include <string.h>

void fleet_free(Fleet *fleet)
{
    vec_free(&fleet->inputs);
    vec_free(&fleet->findings);
    vec_free(&fleet->hosts);
    vec_free(&fleet->row_keys);
    vec_free(&fleet->withdrawals);
    moderation_free(&fleet->moderation);
    interner_free(&fleet->machines);
    interner_free(&fleet->texts);
}

bool fleet_add_text(Fleet *fleet, const char *text, TextId *id, Error *err)
{
    *id = text ? interner_add(&fleet->texts, text, strlen(text) + 1) + 1 : 0;
    return !text || *id != 0 || error_no_memory(err);
}

const char *fleet_text(const Fleet *fleet, TextId text)
{
    return text ? interner_key(&fleet->texts, text - 1) : NULL;
}

const PublicKey *fleet_key(const Fleet *fleet, uint32_t machine)
{
    return interner_key(&fleet->machines, machine);
}

const Platform *fleet_host(const Fleet *fleet, const Input *input)
{
    return &fleet->hosts.items[input->host];
}

bool fleet_counts(const Fleet *fleet, const Finding *finding)
{
    return finding->status == STATUS_USED &&
           fleet->inputs.items[finding->input].status == STATUS_USED;
}

const char *source_name(Source source)
{
    static const char *const names[] = {"reviewed", "open", "legacy", "published", NULL};
    return names[source];
}

const char *status_name(InputStatus status)
{
    static const char *const names[] = {"used", "set_aside", "duplicate", "withdrawn"};
    return names[status];
}

int fleet_compare_ids(const void *a, const void *b)
{
    return id_compare(&(*(const Input *const *)a)->id, &(*(const Input *const *)b)->id);
}
