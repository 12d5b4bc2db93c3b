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
  UNIQUE (session, conversation, handle)
) STRICT;

CREATE INDEX originals_by_call ON originals (call_id);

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
  PRIMARY KEY (session, conversation, at)
) STRICT, WITHOUT ROWID;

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
