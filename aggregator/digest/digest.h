/* A digest: all that the analysis needs of one input, in a few hundred bytes.
 *
 * It is worked out once, at intake, and stored beside the input, so that making the table parses
 * no JSON. It is only a cache: the store rebuilds every digest when digest_version changes. */
#ifndef ANEFLEET_AGGREGATOR_DIGEST_DIGEST_H
#define ANEFLEET_AGGREGATOR_DIGEST_DIGEST_H

#include "aggregator/digest/experiment.h"
#include "common/bundle/bundle.h"
#include "common/bundle/run.h"

/* These numbers are stored. */
typedef enum {
    INPUT_BUNDLE = 1,
    INPUT_PROFILER = 2,
    INPUT_PUBLISHED = 3,
    INPUT_WITHDRAWAL = 4,
    INPUT_REFUSED = 5, /* a file that could not be read; never kept on disk */
} InputType;

typedef enum { FORM_NONE, FORM_LOG, FORM_SUMMARY, FORM_REPORT } ProfilerForm;

/* A place in the digest's text; 0 is no text. */
typedef uint32_t DigestText;

typedef struct {
    Experiment experiment;
    DigestText reason, detail; /* why it is set aside. A detail alone disputes its file's class */
    uint8_t scan;              /* its scan's position in the run */
    bool only_if_alone; /* the reason is worth listing only if the run has nothing else; a pair with
                   a minor reason still joins its row */
    bool sampled;
    Figures figures;
    double off_gbps, on_gbps; /* as printed, for published figures */
    uint64_t fingerprint;     /* of the samples */
    uint64_t scan_hash;       /* the same in each of a profiler run's files that has this scan */
} DigestFinding;

typedef struct {
    Id id;
    PublicKey key;
    RunId run_id;
    Platform host;
    uint8_t type; /* an InputType */
    uint8_t form; /* a ProfilerForm */
    uint8_t anec; /* an CompilerFlag */
    bool probed;  /* whether `anec` was tried at all */
    bool simulated, failed, translated;
    bool declared;             /* a person named the chip, not the file */
    DigestText reason, detail; /* why the whole input is set aside, if it is */
    DigestText anec_text;
    DigestText credit; /* for published figures */
    int64_t started_s;
    double floor_ns;
    uint32_t finding_count, withdrawn_count;
} DigestHead;

/* A stored digest: the head, the findings, the withdrawn run ids, then the text. */
typedef struct {
    DigestHead head;
    const char *findings;
    const RunId *withdrawn;
    const char *text;
    size_t text_size;
} Digest;

/* Changes with the layout, the rules and the embedded tables. */
Id digest_version(void);

/* The digest points into `bytes`. Fails with `corrupt_store`. */
MUST_CHECK bool digest_read(const void *bytes, size_t size, Digest *digest, Error *err);
DigestFinding digest_finding(const Digest *digest, size_t index);

/* NULL for no text. */
const char *digest_text(const Digest *digest, DigestText text);

/* Builds a digest. Failure shows in digest_finish, which also frees the draft. */
typedef struct {
    DigestHead head;
    Buf body, text;
} DigestDraft;

DigestDraft digest_draft(InputType type, const Id *id);
DigestText digest_add_text(DigestDraft *draft, const char *format, ...) PRINTF_LIKE(2);

/* Whatever wrote a text may have left paths in it. This takes them out, and only then cuts the text
 * to length, since "<path>" can be longer than what it stands for. */
DigestText digest_add_scrubbed(DigestDraft *draft, const char *text);

void digest_add_finding(DigestDraft *draft, const DigestFinding *finding);
void digest_add_withdrawn(DigestDraft *draft, const RunId *run);
MUST_CHECK bool digest_finish(DigestDraft *draft, Buf *out, Error *err);

#endif
