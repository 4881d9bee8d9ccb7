-- The scheduler rewrites this row at every step, so long texts live in `task_texts` and `task_outcomes`.
CREATE TABLE tasks (
  id             INTEGER PRIMARY KEY,
  uuid           TEXT NOT NULL UNIQUE,
  project        INTEGER NOT NULL,
  num            INTEGER NOT NULL,
  version        INTEGER NOT NULL DEFAULT 1,
  -- The board column, and that column's kind.
  state          TEXT NOT NULL,
  kind           TEXT NOT NULL,
  -- What keeps a task from being claimed. `gated` and `subtasks` are kept by `settle`.
  failed         INTEGER NOT NULL DEFAULT 0,
  hold           TEXT,
  asking         INTEGER NOT NULL DEFAULT 0,
  delayed        INTEGER NOT NULL DEFAULT 0,
  gated          INTEGER NOT NULL DEFAULT 0,
  subtasks       TEXT,
  deleted_at     INTEGER,
  status         TEXT NOT NULL GENERATED ALWAYS AS (CASE
    WHEN deleted_at IS NOT NULL THEN 'deleted'
    WHEN kind = 'review' AND (hold IS NOT NULL OR asking) THEN 'waiting'
    WHEN kind <> 'queued' THEN kind
    WHEN failed THEN 'failed'
    WHEN hold IS NOT NULL OR asking OR subtasks = 'stuck' THEN 'waiting'
    WHEN gated OR delayed OR subtasks = 'open' THEN 'blocked'
    ELSE 'queued' END) STORED,
  -- A hash of all that a claim can filter by: see `lanes`.
  lane           INTEGER NOT NULL,
  priority       INTEGER NOT NULL,
  queued_at      INTEGER NOT NULL,
  not_before     INTEGER,
  due_at         INTEGER,
  assignee       INTEGER,
  parent         INTEGER,
  depth          INTEGER NOT NULL DEFAULT 0,
  task_type      INTEGER,
  -- The template version of the latest claim.
  template       INTEGER,
  -- A hash of the variables and own text of a typed task, for finding duplicates.
  fingerprint    INTEGER,
  max_retries    INTEGER NOT NULL,
  lease_minutes  INTEGER,
  attempts       INTEGER NOT NULL DEFAULT 0,
  releases       INTEGER NOT NULL DEFAULT 0,
  rejections     INTEGER NOT NULL DEFAULT 0,
  review         TEXT NOT NULL,
  approved       INTEGER NOT NULL DEFAULT 0,
  has_criteria   INTEGER NOT NULL DEFAULT 0,
  self_completed INTEGER NOT NULL DEFAULT 0,
  -- Who is working on the task, or who handed it in.
  worker         INTEGER,
  agent          TEXT,
  created_by     INTEGER,
  created_at     INTEGER NOT NULL,
  updated_at     INTEGER NOT NULL,
  started_at     INTEGER,
  completed_at   INTEGER,
  batch          TEXT,
  -- JSON arrays, or NULL for none.
  tags           TEXT,
  locks          TEXT,
  title          TEXT NOT NULL,
  CONSTRAINT review_comes_first CHECK (kind <> 'completed' OR review = 'none' OR approved),
  CONSTRAINT only_queued_tasks_fail CHECK (NOT failed OR kind = 'queued'),
  CONSTRAINT deleted_tasks_do_not_run CHECK (deleted_at IS NULL OR kind <> 'running'),
  CONSTRAINT attempts_are_counted CHECK (attempts >= 0)
) STRICT;

CREATE INDEX tasks_by_status ON tasks (project, status, state, priority);
CREATE INDEX tasks_by_parent ON tasks (parent, status) WHERE parent IS NOT NULL;
CREATE INDEX tasks_by_assignee ON tasks (assignee) WHERE assignee IS NOT NULL;
CREATE INDEX tasks_by_due_date ON tasks (project, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_by_batch ON tasks (batch) WHERE batch IS NOT NULL;
CREATE INDEX tasks_by_type ON tasks (task_type) WHERE task_type IS NOT NULL;
CREATE INDEX tasks_by_fingerprint ON tasks (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX tasks_parked ON tasks (project) WHERE hold IN ('releases', 'rejections') OR subtasks = 'stuck';
CREATE INDEX tasks_delayed ON tasks (project, not_before) WHERE delayed;

-- Every number that a task has had, so that a ref is never reused and still resolves after a move.
CREATE TABLE refs (
  project INTEGER NOT NULL,
  num     INTEGER NOT NULL,
  task    INTEGER NOT NULL,
  PRIMARY KEY (project, num)
) STRICT, WITHOUT ROWID;

CREATE TABLE task_texts (
  task         INTEGER PRIMARY KEY,
  criteria     TEXT,
  variables    TEXT,
  instructions TEXT
) STRICT;

CREATE TABLE task_outcomes (
  task       INTEGER PRIMARY KEY,
  error      TEXT,
  checkpoint TEXT,
  outputs    TEXT,
  result     TEXT
) STRICT;

-- One row for each of a subtask's ancestors.
CREATE TABLE ancestry (
  task     INTEGER NOT NULL,
  distance INTEGER NOT NULL,
  ancestor INTEGER NOT NULL,
  PRIMARY KEY (task, distance)
) STRICT, WITHOUT ROWID;

CREATE INDEX descendants ON ancestry (ancestor);

CREATE TABLE task_tags (
  project INTEGER NOT NULL,
  tag     TEXT NOT NULL COLLATE NOCASE,
  task    INTEGER NOT NULL,
  PRIMARY KEY (tag, task)
) STRICT, WITHOUT ROWID;

CREATE INDEX tags_by_project ON task_tags (project, tag);

CREATE TRIGGER task_is_filed AFTER INSERT ON tasks
BEGIN
  INSERT INTO refs VALUES (new.project, new.num, new.id);
  INSERT OR IGNORE INTO task_tags SELECT new.project, value, new.id FROM json_each(new.tags);
END;

CREATE TRIGGER subtask_joins_its_family AFTER INSERT ON tasks WHEN new.parent IS NOT NULL
BEGIN
  INSERT INTO ancestry
  SELECT new.id, 1, new.parent
  UNION ALL
  SELECT new.id, distance + 1, ancestor FROM ancestry WHERE task = new.parent;
END;

CREATE TRIGGER task_is_refiled AFTER UPDATE OF project, tags, deleted_at ON tasks
WHEN (new.project, new.tags, new.deleted_at) IS NOT (old.project, old.tags, old.deleted_at)
BEGIN
  INSERT OR IGNORE INTO refs VALUES (new.project, new.num, new.id);
  DELETE FROM task_tags WHERE task = new.id AND tag IN (SELECT value FROM json_each(old.tags));
  INSERT OR IGNORE INTO task_tags
  SELECT new.project, value, new.id FROM json_each(new.tags) WHERE new.deleted_at IS NULL;
END;

-- The rowid is the task's id. The text arrives prepared: see `tasks::search`.
CREATE VIRTUAL TABLE task_search USING fts5 (
  text, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);

CREATE TABLE links (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  task       INTEGER NOT NULL,
  target     INTEGER NOT NULL,
  kind       TEXT NOT NULL,
  -- Set while a `depends_on` target is not completed.
  unmet      INTEGER NOT NULL,
  created_by INTEGER,
  created_at INTEGER NOT NULL,
  UNIQUE (task, kind, target),
  CONSTRAINT no_task_links_to_itself CHECK (task <> target)
) STRICT;

CREATE INDEX links_by_target ON links (target, kind);
CREATE INDEX links_unmet ON links (task) WHERE unmet;

CREATE TABLE comments (
  id         INTEGER PRIMARY KEY,
  task       INTEGER NOT NULL,
  -- 'comment', or 'feedback' from a failed verification.
  kind       TEXT NOT NULL,
  author     INTEGER,
  agent      TEXT,
  created_at INTEGER NOT NULL,
  edited_at  INTEGER,
  body       TEXT NOT NULL
) STRICT;

CREATE INDEX comments_by_task ON comments (task);

CREATE TABLE attachments (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  task       INTEGER NOT NULL,
  kind       TEXT NOT NULL,
  reference  TEXT NOT NULL,
  label      TEXT,
  created_by INTEGER,
  created_at INTEGER NOT NULL
) STRICT;

CREATE INDEX attachments_by_task ON attachments (task);

CREATE TABLE questions (
  id          INTEGER PRIMARY KEY,
  task        INTEGER NOT NULL,
  asked_by    INTEGER,
  agent       TEXT,
  asked_at    INTEGER NOT NULL,
  answered_by INTEGER,
  answered_at INTEGER,
  options     TEXT,
  question    TEXT NOT NULL,
  answer      TEXT
) STRICT;

CREATE INDEX questions_by_task ON questions (task);
CREATE INDEX questions_open ON questions (asked_by) WHERE answered_at IS NULL;

CREATE TABLE research (
  id         INTEGER PRIMARY KEY,
  project    INTEGER NOT NULL REFERENCES projects,
  topic      TEXT NOT NULL COLLATE NOCASE,
  version    INTEGER NOT NULL DEFAULT 1,
  updated_by INTEGER,
  updated_at INTEGER NOT NULL,
  notes      TEXT NOT NULL,
  UNIQUE (project, topic)
) STRICT;

CREATE TABLE research_links (
  task     INTEGER NOT NULL,
  research INTEGER NOT NULL REFERENCES research,
  PRIMARY KEY (task, research)
) STRICT, WITHOUT ROWID;

CREATE INDEX research_links_by_topic ON research_links (research);

CREATE VIRTUAL TABLE research_search USING fts5 (
  text, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
