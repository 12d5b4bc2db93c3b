-- Format 1. A conversation is a session's life from one reset to the next.

CREATE TABLE originals (
  session      TEXT NOT NULL,
  conversation TEXT NOT NULL,
  handle       TEXT NOT NULL,
  call_id      TEXT NOT NULL,
  tool         TEXT NOT NULL,
  time         INTEGER NOT NULL,
  saved        INTEGER NOT NULL,
  text         BLOB NOT NULL, -- zstd
  copy         TEXT NOT NULL, -- a digest of what the host has instead
  UNIQUE (session, conversation, handle)
) STRICT;

CREATE TABLE epochs (
  session      TEXT NOT NULL,
  conversation TEXT NOT NULL,
  epoch        BLOB NOT NULL, -- JSON, zstd
  UNIQUE (session, conversation)
) STRICT;

CREATE TABLE turns (
  session      TEXT NOT NULL,
  conversation TEXT NOT NULL,
  at           INTEGER NOT NULL,
  time         INTEGER NOT NULL,
  tokens       INTEGER NOT NULL,
  budget       INTEGER NOT NULL,
  rebuild      TEXT NOT NULL,
  UNIQUE (session, conversation, at)
) STRICT;

CREATE TABLE blocks (
  session      TEXT NOT NULL,
  conversation TEXT NOT NULL,
  at           INTEGER NOT NULL,
  block        BLOB NOT NULL, -- JSON, zstd
  UNIQUE (session, conversation, at)
) STRICT;

CREATE TABLE pins (
  session      TEXT NOT NULL,
  conversation TEXT NOT NULL,
  time         INTEGER NOT NULL,
  message      INTEGER NOT NULL,
  text         TEXT NOT NULL,
  UNIQUE (session, conversation, text)
) STRICT;

CREATE TABLE tombstones (
  subject TEXT NOT NULL,
  since   INTEGER NOT NULL,
  until   INTEGER NOT NULL,
  phrase  BLOB
) STRICT;

CREATE TABLE notes (
  session      TEXT NOT NULL,
  conversation TEXT NOT NULL,
  book         BLOB NOT NULL, -- JSON, zstd
  UNIQUE (session, conversation)
) STRICT;

-- Indexes come last, where VACUUM puts them: salvage counts on each table's
-- root page staying in its place.

CREATE INDEX originals_by_call ON originals (call_id);
CREATE INDEX tombstones_by_subject ON tombstones (subject);
