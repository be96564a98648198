/* What follows a run's verdict: the question, the sending, and what to do next. */
#ifndef ANEFLEET_AGENT_RUN_OFFER_H
#define ANEFLEET_AGENT_RUN_OFFER_H

#include "agent/home/history.h"
#include "agent/publish/upload.h"
#include "common/verdict/assessment.h"

typedef enum {
    UPLOAD_ASK, /* on /dev/tty; with no terminal the answer is no */
    UPLOAD_YES,
    UPLOAD_NO,
} UploadChoice;

typedef struct {
    const Uploader *uploader;
    const BundleFile *sealed; /* it is saved */
    const Assessment *assessment;
    UploadChoice choice;
    bool brief;      /* in the words of the summary */
    bool unattended; /* nobody is there to take a next step */
    FILE *results;   /* gets the receipt, or the armour */
} Offer;

/* Fails if what was agreed did not arrive, or could not be handed over. */
MUST_CHECK bool offer_make(const Offer *offer, ApiReceipt *receipt, Error *err);

#endif
