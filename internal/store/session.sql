-- The session itself, in one row. The graph's tables are in graph/schema.sql.
CREATE TABLE head (
  one          INTEGER PRIMARY KEY CHECK (one = 1),
  id           TEXT NOT NULL,
  key          TEXT NOT NULL,
  root         TEXT NOT NULL,
  conversation TEXT NOT NULL,
  cursor       TEXT NOT NULL,
  position     INTEGER NOT NULL,
  from_host          INTEGER NOT NULL,
  source       TEXT NOT NULL,
  updated      INTEGER NOT NULL,
  revision     INTEGER NOT NULL,
  applied      INTEGER NOT NULL,
  unscrubbed   INTEGER NOT NULL
) STRICT;

-- Originals outlive a reset, as the host's transcript still refers to them.
CREATE TABLE originals (
  conversation TEXT NOT NULL,
  handle       TEXT NOT NULL,
  call_id      TEXT NOT NULL,
  tool         TEXT NOT NULL,
  time         INTEGER NOT NULL,
  saved        INTEGER NOT NULL,
  copy         TEXT NOT NULL, -- a digest of what the host has instead
  text         BLOB NOT NULL, -- zstd
  UNIQUE (call_id, conversation, handle)
) STRICT;

CREATE TABLE pins (
  kind   TEXT NOT NULL,
  text   TEXT NOT NULL,
  time   INTEGER NOT NULL,
  handle INTEGER NOT NULL
) STRICT;

-- The ledger: what was sent of the history before each prompt.
CREATE TABLE turns (
  at      INTEGER PRIMARY KEY,
  time    INTEGER NOT NULL,
  tokens  INTEGER NOT NULL,
  budget  INTEGER NOT NULL,
  rebuild TEXT NOT NULL,
  retention TEXT NOT NULL
) STRICT;

-- Documents that their owners encode and version; see document.go.
CREATE TABLE documents (
  kind TEXT NOT NULL,
  at   INTEGER NOT NULL,
  data BLOB NOT NULL, -- JSON, zstd
  UNIQUE (kind, at)
) STRICT;

-- The keys of the newest turns that the host has committed.
CREATE TABLE commits (
  key TEXT NOT NULL UNIQUE
) STRICT;

-- The vectors of a message's spans; see vectors.go.
CREATE TABLE vectors (
  at   INTEGER PRIMARY KEY,
  tag  TEXT NOT NULL, -- of the model that made them
  data BLOB NOT NULL
) STRICT;
