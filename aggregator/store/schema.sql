-- The store, version 1. A later version comes with a migration in database.c, and a store of each
-- released version stays in tests/fixtures/frozen/.

-- Each input's own bytes: a bundle, a withdrawal, a profiler record or a published run.
CREATE TABLE inputs (
    number INTEGER PRIMARY KEY,
    id     BLOB NOT NULL UNIQUE,  -- SHA-256
    type   INTEGER NOT NULL,      -- InputType in digest/digest.h
    run    INTEGER,               -- of a bundle: a short hash of its key and run id, to find it by
    bytes  BLOB NOT NULL
);
CREATE INDEX inputs_by_run ON inputs (run);

CREATE TABLE moderation (
    number INTEGER PRIMARY KEY,
    entry  TEXT NOT NULL          -- JSON
);

-- The runs that withdrawals name, and the ids of the bundles that were removed or refused for it.
CREATE TABLE withdrawn_runs (
    key    BLOB NOT NULL,
    run_id BLOB NOT NULL,
    PRIMARY KEY (key, run_id)
) WITHOUT ROWID;
CREATE TABLE withdrawn_ids (id BLOB PRIMARY KEY) WITHOUT ROWID;

-- Release 0.1.0's cache, which only that release fills and reads. Ours is in digests.sql.
CREATE TABLE digests (
    number INTEGER PRIMARY KEY,   -- the input's
    digest BLOB NOT NULL
);
CREATE TABLE digest_version (version BLOB NOT NULL);
