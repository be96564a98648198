/* A GitHub repository that collects results in its issues (docs/first-hour.md). */
#ifndef ANEFLEET_AGENT_NET_REPOSITORY_H
#define ANEFLEET_AGENT_NET_REPOSITORY_H

#include "agent/net/url.h"
#include "common/base/buf.h"
#include "common/bundle/bundle.h"
#include "common/bundle/forms.h"

/* An issue holds 65,536 characters, and the form adds some of its own. */
enum { REPOSITORY_MAX_PASTE = 65000 };

typedef struct {
    bool known;
    bool built_in; /* it is the release's own, so commands need not name it */
    Url url;       /* with no slash or ".git" at its end */
    Url site;      /* its Pages; the text is empty if that is not known */
} Repository;

/* Takes `option` (which may be NULL), else ANEFLEET_REPOSITORY, else the release's. Having none is
 * no failure. A bad address fails with `usage`. */
MUST_CHECK bool repository_choose(Repository *repository, const char *option, Error *err);

/* Whether the default branch has that very bundle in results/, which is as good as a receipt. Fails
 * as http_request does. */
MUST_CHECK bool repository_holds(const Repository *repository, const Bundle *bundle,
                                 const Buf *file, bool *held, Error *err);

#endif
