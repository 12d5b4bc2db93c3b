-- Format 1.

CREATE TABLE sessions (
  number       INTEGER PRIMARY KEY AUTOINCREMENT,
  id           TEXT NOT NULL UNIQUE,
  key          TEXT NOT NULL,
  conversation TEXT NOT NULL,
  cursor       TEXT NOT NULL,
  position     INTEGER NOT NULL,
  revision     INTEGER NOT NULL,
  updated      INTEGER NOT NULL,
  fed          INTEGER NOT NULL,
  root         TEXT NOT NULL -- the first message's id and time, which a fork shares
) STRICT;

CREATE INDEX sessions_by_root ON sessions (root);

-- The key of a message, node or edge is its session's number times 2^32 plus
-- its index, which keeps a session's rows together with no further index.

CREATE TABLE messages (
  key   INTEGER PRIMARY KEY,
  body  BLOB NOT NULL,
  spans BLOB
) STRICT;

CREATE TABLE nodes (
  key        INTEGER PRIMARY KEY,
  message    INTEGER NOT NULL,
  kind       INTEGER NOT NULL,
  start      INTEGER NOT NULL,
  stop       INTEGER NOT NULL,
  confidence REAL NOT NULL,
  task       INTEGER NOT NULL
) STRICT;

CREATE TABLE edges (
  key    INTEGER PRIMARY KEY,
  kind   INTEGER NOT NULL,
  source INTEGER NOT NULL,
  target INTEGER NOT NULL,
  start  INTEGER NOT NULL,
  stop   INTEGER NOT NULL,
  node   INTEGER NOT NULL
) STRICT;

CREATE TABLE commits (
  session  INTEGER NOT NULL,
  key      TEXT NOT NULL,
  revision INTEGER NOT NULL,
  PRIMARY KEY (session, key)
) STRICT, WITHOUT ROWID;
