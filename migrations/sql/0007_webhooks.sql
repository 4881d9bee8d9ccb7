CREATE TABLE webhooks (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  active       INTEGER NOT NULL DEFAULT 1,
  -- NULL follows every project, and the server itself.
  project      INTEGER REFERENCES projects,
  -- The last event that has been turned into a delivery or passed over.
  cursor       INTEGER NOT NULL,
  -- One host at a time sends to a webhook. A lease with no holder is a pause.
  lease        TEXT,
  leased_until INTEGER NOT NULL DEFAULT 0,
  created_at   INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL,
  -- A JSON array of event kinds; NULL is all of them.
  events       TEXT,
  url          TEXT NOT NULL,
  -- Signing needs the secret itself, so it cannot be stored as a hash.
  secret       TEXT NOT NULL
) STRICT;

CREATE TABLE deliveries (
  id              INTEGER PRIMARY KEY AUTOINCREMENT,
  webhook         INTEGER NOT NULL REFERENCES webhooks,
  event           INTEGER NOT NULL,
  -- The `webhook-id` header: the same at every attempt, so that a receiver can drop repeats.
  message         TEXT NOT NULL,
  status          TEXT NOT NULL DEFAULT 'pending',
  attempts        INTEGER NOT NULL DEFAULT 0,
  queued_at       INTEGER NOT NULL,
  due_at          INTEGER,
  attempted_at    INTEGER,
  response_status INTEGER,
  error           TEXT,
  -- The body of the first attempt, which later ones repeat.
  payload         TEXT,
  CONSTRAINT only_pending_deliveries_are_due CHECK ((status = 'pending') = (due_at IS NOT NULL))
) STRICT;

CREATE INDEX deliveries_by_webhook ON deliveries (webhook);
CREATE INDEX deliveries_due ON deliveries (webhook, due_at) WHERE due_at IS NOT NULL;
