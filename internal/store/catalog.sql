-- A copy of what each session's own file says of it, so that listing opens none of them.
CREATE TABLE sessions (
  id       TEXT NOT NULL UNIQUE,
  key      TEXT NOT NULL,
  root     TEXT NOT NULL,    -- the first message's id and time, which a fork shares
  updated  INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  from_host      INTEGER NOT NULL,
  position INTEGER NOT NULL,
  figures  BLOB              -- what a report worked out for this revision, if any has
) STRICT;

CREATE INDEX sessions_by_root ON sessions (root);

CREATE TABLE tombstones (
  subject TEXT NOT NULL,
  since   INTEGER NOT NULL,
  until   INTEGER NOT NULL,
  phrase  BLOB NOT NULL,
  UNIQUE (subject, since, until, phrase)
) STRICT;
