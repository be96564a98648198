/* Names on which the launcher and the stand-ins agree. Paths are under the sysroot.
 *
 * The two structures are defined in shared.h, which Objective-C cannot include: GCC gives it no
 * _Atomic. */
#ifndef VIRTUAL_MAC_NAMES_H
#define VIRTUAL_MAC_NAMES_H

#include <stdint.h>

#define SYSROOT_VARIABLE "ANEFLEET_SYSROOT"
#define PROFILE_PATH "/var/virtual-mac/profile.json"
#define SHARED_PATH "/var/virtual-mac/shared"
#define FINDINGS_PATH "/var/virtual-mac/findings"
#define NOISE_PATH "/var/virtual-mac/noise" /* an array of double; only with --noise */
#define FILES_PATH                                                                                 \
    "/var/virtual-mac/files" /* a line for each path that must be gone at the end                  \
                              */
#define SCRATCH_PATH "/var/virtual-mac/scratch"
#define TEMPORARY_PATH "/var/folders/vm/T"
#define CACHE_PATH "/Library/Caches/com.apple.aned"

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

typedef struct Shared Shared;
typedef struct SharedTally SharedTally;

typedef enum { TALLY_CALL, TALLY_REQUEST, TALLY_PROGRAM } TallyKind;

/* What does a model's arithmetic. */
typedef enum { UNIT_ANE, UNIT_GPU, UNIT_CPU, UNIT_KINDS } Unit;
extern const char *const UNIT_NAMES[UNIT_KINDS];

#endif
