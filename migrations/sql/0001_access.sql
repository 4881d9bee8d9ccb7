-- Times are milliseconds since the Unix epoch, in every table.
-- A `projects` column is a JSON array of project ids; NULL sets no limit.

CREATE TABLE actors (
  id         INTEGER PRIMARY KEY,
  name       TEXT NOT NULL COLLATE NOCASE UNIQUE,
  kind       TEXT NOT NULL CONSTRAINT actor_kind_is_known CHECK (kind IN ('human', 'ai_agent')),
  role       TEXT NOT NULL CONSTRAINT actor_role_is_known CHECK (role IN ('read_only', 'worker', 'member', 'admin')),
  owner      INTEGER REFERENCES actors,
  active     INTEGER NOT NULL DEFAULT 1,
  created_at INTEGER NOT NULL,
  projects   TEXT,
  CONSTRAINT only_agents_have_owners CHECK (owner IS NULL OR kind = 'ai_agent')
) STRICT;

CREATE INDEX actors_by_owner ON actors (owner) WHERE owner IS NOT NULL;

-- An agent does not count, since it cannot make a person.
CREATE TRIGGER an_admin_remains AFTER UPDATE ON actors WHEN old.role = 'admin' AND old.kind = 'human'
BEGIN
  SELECT RAISE(ABORT, 'an_admin_remains') WHERE NOT EXISTS (
    SELECT 1 FROM actors WHERE role = 'admin' AND kind = 'human' AND active AND projects IS NULL);
END;

-- What other issuers call an actor: a verified email address, or a subject such as `github:583231`.
CREATE TABLE identities (
  identity TEXT PRIMARY KEY,
  actor    INTEGER NOT NULL REFERENCES actors
) STRICT, WITHOUT ROWID;

CREATE INDEX identities_by_actor ON identities (actor);

-- OAuth clients.
CREATE TABLE clients (
  id            INTEGER PRIMARY KEY,
  client_id     TEXT NOT NULL UNIQUE,
  source        TEXT NOT NULL CONSTRAINT client_source_is_known CHECK (source IN ('admin', 'dynamic', 'document')),
  name          TEXT NOT NULL,
  redirect_uris TEXT NOT NULL,
  -- JSON: how it proves itself at the token endpoint.
  proof         TEXT NOT NULL,
  created_at    INTEGER NOT NULL,
  -- When its metadata document is due to be fetched again.
  stale_at      INTEGER,
  -- NULL once a person has vouched for it.
  expires_at    INTEGER
) STRICT;

CREATE INDEX unused_clients ON clients (id) WHERE expires_at IS NOT NULL;

-- A credential is leave to act as an actor, within limits. Deleting its row revokes it.
CREATE TABLE credentials (
  -- Never reused, so that revoking an id twice cannot hit a newer credential.
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  kind       TEXT NOT NULL CONSTRAINT credential_kind_is_known
             CHECK (kind IN ('admin_key', 'key', 'grant', 'link', 'session', 'lease')),
  actor      INTEGER NOT NULL REFERENCES actors,
  label      TEXT,
  role       TEXT,
  projects   TEXT,
  -- The credential that it was made with, and ends with. A parent has none of its own.
  parent     INTEGER,
  client     TEXT,
  lease      INTEGER,
  created_at INTEGER NOT NULL,
  expires_at INTEGER,
  CONSTRAINT grants_have_a_client CHECK ((kind = 'grant') = (client IS NOT NULL)),
  CONSTRAINT lease_tokens_have_a_lease CHECK ((kind = 'lease') = (lease IS NOT NULL))
) STRICT;

CREATE INDEX credentials_by_kind ON credentials (kind);
CREATE INDEX credentials_by_actor ON credentials (actor);
CREATE INDEX credentials_by_parent ON credentials (parent) WHERE parent IS NOT NULL;
CREATE INDEX credentials_by_expiry ON credentials (expires_at) WHERE expires_at IS NOT NULL;

-- A secret proves a credential. A key has one; a grant has its code and all its tokens.
CREATE TABLE secrets (
  hash         TEXT PRIMARY KEY,
  purpose      TEXT NOT NULL CONSTRAINT secret_purpose_is_known
               CHECK (purpose IN ('key', 'access', 'refresh', 'code', 'link', 'session')),
  credential   INTEGER NOT NULL,
  expires_at   INTEGER,
  -- The first use of a code or a refresh token.
  used_at      INTEGER,
  -- What a code is bound to.
  challenge    TEXT,
  redirect_uri TEXT
) STRICT, WITHOUT ROWID;

CREATE INDEX secrets_by_credential ON secrets (credential, expires_at);
CREATE INDEX secrets_by_expiry ON secrets (expires_at) WHERE expires_at IS NOT NULL;

-- A trigger, since a cascading foreign key would rest on each connection's settings.
CREATE TRIGGER revocation_cascades AFTER DELETE ON credentials
BEGIN
  DELETE FROM secrets
  WHERE credential IN (SELECT old.id UNION ALL SELECT id FROM credentials WHERE parent = old.id);
  DELETE FROM credentials WHERE parent = old.id;
END;
