#include "agent/home/bundle_file.h"

#include "common/base/encoding.h"
#include "common/base/file.h"
#include "common/bundle/armor.h"

bool bundle_file_open(BundleFile *sealed, Error *err)
{
    return bundle_open(&sealed->bundle, buf_text(&sealed->file), sealed->file.size, err) &&
           (sealed->bundle.type != BUNDLE_RESULT ||
            run_decode(sealed->bundle.document, &sealed->run, err));
}

bool bundle_file_make(BundleFile *sealed, const SigningKey *key, const Buf *payload, Error *err)
{
    Id id;

    sealed->file = buf_new(BUNDLE_MAX_PACKED);
    return bundle_seal(BUNDLE_RESULT, key, payload, BUNDLE_LEVEL, &sealed->file, &id, err) &&
           bundle_file_open(sealed, err);
}

/* Replaces a text by the bundle in it. One with no armour is left for bundle_open to refuse. */
static bool take_off_armor(Buf *file, Error *err)
{
    ArmorReader armor = {0};

    bool ok = encoding_normalise(file, err) && armor_open(&armor, buf_text(file), file->size, err);
    if (ok && armor_has_next(&armor))
        ok = armor_next(&armor, file, err) &&
             (!armor_has_next(&armor) ||
              error_set(err, "ambiguous", "it holds several bundles; give a file with one"));
    armor_close(&armor);
    return ok;
}

bool bundle_file_read(BundleFile *sealed, const char *path, Error *err)
{
    Buf *file = &sealed->file;

    *file = buf_new(4 * BUNDLE_MAX_PACKED); /* as armour in UTF-16 */
    if (!file_read(path, file, err))
        return false;
    return ((bundle_looks_like(buf_text(file), file->size) || take_off_armor(file, err)) &&
            bundle_file_open(sealed, err)) ||
           error_set(err, err->code, "%s: %s", path, err->message);
}

void bundle_file_free(BundleFile *sealed)
{
    run_free(&sealed->run);
    bundle_free(&sealed->bundle);
    buf_free(&sealed->file);
    *sealed = (BundleFile){0};
}
