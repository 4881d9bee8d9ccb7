-- A write batch guards itself with `INSERT INTO stale SELECT 1 WHERE <the world has moved>`.
-- ABORT undoes that batch alone; ROLLBACK would erase the rest of its group commit.
CREATE VIEW stale (found) AS SELECT NULL WHERE 0;

CREATE TRIGGER stale_batch_aborts INSTEAD OF INSERT ON stale
BEGIN
  SELECT RAISE(ABORT, 'batch_is_stale');
END;

-- The same for a batch that would close a dependency cycle, where trying again cannot help.
CREATE VIEW cycles (found) AS SELECT NULL WHERE 0;

CREATE TRIGGER cycle_aborts INSTEAD OF INSERT ON cycles
BEGIN
  SELECT RAISE(ABORT, 'no_task_waits_for_itself');
END;

-- Projects are never deleted or renamed, so a name always means the same row.
CREATE TABLE projects (
  id                  INTEGER PRIMARY KEY,
  uuid                TEXT NOT NULL UNIQUE,
  name                TEXT NOT NULL COLLATE NOCASE UNIQUE,
  closed              INTEGER NOT NULL DEFAULT 0,
  version             INTEGER NOT NULL DEFAULT 1,
  max_retries         INTEGER NOT NULL,
  lease_minutes       INTEGER NOT NULL,
  reaper_minutes      INTEGER NOT NULL,
  retry_delay_seconds INTEGER NOT NULL,
  max_running         INTEGER,
  review              TEXT NOT NULL,
  -- Where a card goes when it is put back and its own column is gone, and where a parent completes itself.
  home_state          TEXT NOT NULL,
  done_state          TEXT NOT NULL,
  created_at          INTEGER NOT NULL,
  updated_at          INTEGER NOT NULL,
  title               TEXT,
  description         TEXT,
  instructions        TEXT,
  rules               TEXT,
  workflow            TEXT NOT NULL
) STRICT;

-- `states` and `exits` are a project's workflow, compiled into rows that the queue's SQL can join.
CREATE TABLE states (
  project  INTEGER NOT NULL REFERENCES projects,
  name     TEXT NOT NULL,
  kind     TEXT NOT NULL,
  -- The column in which a claim leaves the card.
  on_claim TEXT NOT NULL,
  PRIMARY KEY (project, name)
) STRICT, WITHOUT ROWID;

-- Where completing a task takes it. The transition '' is the default, present when there is no choice.
CREATE TABLE exits (
  project      INTEGER NOT NULL REFERENCES projects,
  state        TEXT NOT NULL,
  transition   TEXT NOT NULL,
  needs_review INTEGER NOT NULL,
  target       TEXT NOT NULL,
  -- Work that goes back, or to another review, must be approved again.
  keeps_approval INTEGER NOT NULL,
  PRIMARY KEY (project, state, transition, needs_review)
) STRICT, WITHOUT ROWID;

CREATE TABLE task_types (
  id                 INTEGER PRIMARY KEY,
  uuid               TEXT NOT NULL UNIQUE,
  project            INTEGER NOT NULL REFERENCES projects,
  name               TEXT NOT NULL COLLATE NOCASE,
  version            INTEGER NOT NULL DEFAULT 1,
  variables          TEXT NOT NULL,
  duplicate_handling TEXT NOT NULL,
  max_retries        INTEGER,
  lease_minutes      INTEGER,
  created_at         INTEGER NOT NULL,
  updated_at         INTEGER NOT NULL,
  UNIQUE (project, name)
) STRICT;

-- Every version of a template stays, so that a started task keeps the text it was claimed with.
CREATE TABLE templates (
  task_type INTEGER NOT NULL REFERENCES task_types,
  version   INTEGER NOT NULL,
  text      TEXT,
  PRIMARY KEY (task_type, version)
) STRICT;
