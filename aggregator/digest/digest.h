/* A digest: all that the analysis needs of one input, in a few hundred bytes.
 *
 * It is worked out once, at intake, and stored beside the input, so that making the table parses
 * no JSON. It is only a cache, and is stored with the digest_version that made it. Its structs
 * have no padding, so the same input always gives the same bytes. */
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

/* A pair's say in its chip's verdict: see Pair.votes and Assessment.deciding. */
typedef enum { SAY_NONE, SAY_VOTES, SAY_DECIDES } Say;

/* The table's name for the reason that the agent calls `run_failed`. Both names are released. */
#define DIGEST_FAILED "failed"

/* A place in the digest's text; 0 is no text. */
typedef uint32_t DigestText;

typedef struct {
    Experiment experiment;
    DigestText reason, detail; /* why it is set aside. A detail alone disputes its file's class */
    DigestText step, error;    /* what broke, if a step failed or an output was wrong */
    uint8_t scan;              /* its scan's position in the run */
    uint8_t say;               /* a Say */
    /* The reason is listed only if the run has nothing else, and a pair still joins its row. */
    bool only_if_alone;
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
    uint8_t anec; /* a CompilerFlag */
    bool probed;  /* whether `anec` was tried at all */
    bool simulated, failed, translated;
    uint8_t unused;
    DigestText reason, detail; /* why the whole input is set aside, if it is */
    DigestText anec_text;
    DigestText agent, hw_model;
    DigestText credit; /* for published figures */
    uint32_t finding_count, withdrawn_count;
    float floor_ns;
    int64_t started_s;
} DigestHead;

/* A stored digest: the head, the findings, the withdrawn run ids, then the text. */
typedef struct {
    DigestHead head;
    const char *findings;
    const RunId *withdrawn;
    const char *text;
    size_t text_size;
} Digest;

/* Raise it with any change to what goes into a digest. A test pins the digests to it. */
enum { DIGEST_RULES = 5 };

/* Changes with the release, the layout, the rules and the embedded tables. It is above zero. */
int64_t digest_version(void);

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

/* A submitter's name for something, cut to a Label's length. NULL and "" give no text. */
DigestText digest_add_name(DigestDraft *draft, const char *name);

/* Whatever wrote a text may have left paths in it. This takes them out, and only then cuts the text
 * to length, since "<path>" can be longer than what it stands for. */
DigestText digest_add_scrubbed(DigestDraft *draft, const char *text);

/* The same for a reason's clause, which it makes a sentence. */
DigestText digest_add_sentence(DigestDraft *draft, const char *format, ...) PRINTF_LIKE(2);
void digest_add_finding(DigestDraft *draft, const DigestFinding *finding);
void digest_add_withdrawn(DigestDraft *draft, const RunId *run);
MUST_CHECK bool digest_finish(DigestDraft *draft, Buf *out, Error *err);

#endif
