-- Times are milliseconds since the Unix epoch, in every table.

CREATE TABLE actors (
  id         INTEGER PRIMARY KEY,
  name       TEXT NOT NULL COLLATE NOCASE UNIQUE,
  kind       TEXT NOT NULL CONSTRAINT actor_kind_is_known CHECK (kind IN ('human', 'ai_agent')),
  role       TEXT NOT NULL CONSTRAINT actor_role_is_known CHECK (role IN ('read_only', 'worker', 'member', 'admin')),
  owner      INTEGER REFERENCES actors,
  active     INTEGER NOT NULL DEFAULT 1,
  created_at INTEGER NOT NULL
) STRICT;

CREATE INDEX actors_by_owner ON actors (owner) WHERE owner IS NOT NULL;

CREATE TABLE credentials (
  id         INTEGER PRIMARY KEY,
  hash       TEXT NOT NULL UNIQUE,
  kind       TEXT NOT NULL,
  actor      INTEGER NOT NULL REFERENCES actors,
  -- A JSON array of project ids; NULL reaches every project.
  projects   TEXT,
  created_at INTEGER NOT NULL,
  expires_at INTEGER
) STRICT;
