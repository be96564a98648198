#include "aggregator/server/exclusions.h"

bool exclusions_refresh(Exclusions *exclusions, Store *store, Error *err)
{
    int64_t version;

    if (!store_data_version(store, &version, err))
        return false;
    if (exclusions->loaded && version == exclusions->version)
        return true;
    exclusions_free(exclusions);
    exclusions->version = version;
    exclusions->loaded = moderation_load(&exclusions->log, store, err);
    return exclusions->loaded;
}

bool exclusions_admit(const Exclusions *exclusions, const Id *id, const PublicKey *key, Error *err)
{
    const Ruling *ruling = moderation_exclusion(&exclusions->log, id, key);

    return !ruling || error_set(err, "excluded", "a maintainer excluded this %s: %s",
                                ruling->about_key ? "key" : "bundle", ruling->reason);
}

void exclusions_free(Exclusions *exclusions)
{
    moderation_free(&exclusions->log);
    *exclusions = (Exclusions){0};
}
