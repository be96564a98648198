/* Takes bundles to a repository's result form. The volunteer pastes and submits, so the agent has
 * no receipt: a result stays unsent until submit_confirm finds it in the repository. */
#ifndef ANEFLEET_AGENT_PUBLISH_SUBMIT_H
#define ANEFLEET_AGENT_PUBLISH_SUBMIT_H

#include "agent/publish/upload.h"

/* An empty paste. Free it with buf_free. */
Buf submit_new_paste(void);

/* Appends a bundle's or a withdrawal's armour. Fails with `too_large`, and leaves the paste as it
 * was, if an issue could not hold both. */
MUST_CHECK bool submit_add(Buf *paste, const Buf *file, Error *err);

/* Copies the paste and opens the form, and says what to do there. Over ssh, or with no clipboard,
 * it prints the paste to `stream` in its place. */
MUST_CHECK bool submit_hand_over(const Uploader *uploader, const Buf *paste, FILE *stream,
                                 Error *err);

/* Marks as sent each unsent result that the repository holds by now, except `except`, which may be
 * NULL. It gives up quietly if the repository cannot be reached. */
void submit_confirm(const Uploader *uploader, const Id *except);

/* Fills `waiting` with the saved withdrawals that the repository is not seen to hold. With a server
 * there are none, since it answers at once. */
MUST_CHECK bool submit_list_withdrawals(const Uploader *uploader, SavedBundles *waiting,
                                        Error *err);

#endif
