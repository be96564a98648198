#include "agent/home/bundle_file.h"

#include "common/base/file.h"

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

bool bundle_file_read(BundleFile *sealed, const char *path, Error *err)
{
    sealed->file = buf_new(BUNDLE_MAX_PACKED);
    return file_read(path, &sealed->file, err) &&
           (bundle_file_open(sealed, err) ||
            error_set(err, err->code, "%s: %s", path, err->message));
}

void bundle_file_free(BundleFile *sealed)
{
    run_free(&sealed->run);
    bundle_free(&sealed->bundle);
    buf_free(&sealed->file);
    *sealed = (BundleFile){0};
}
