-- A message's key is its index in the conversation, from 0.
CREATE TABLE messages (
  at   INTEGER PRIMARY KEY,
  body BLOB NOT NULL -- see Record.encode
) STRICT;

-- The index of messages [first, stop), which can be derived from them again.
CREATE TABLE chunks (
  first   INTEGER PRIMARY KEY,
  stop    INTEGER NOT NULL,
  version INTEGER NOT NULL, -- of the analysis
  data    BLOB NOT NULL     -- see chunk.encode
) STRICT;
