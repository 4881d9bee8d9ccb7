-- What follows from a task's row, kept here so that no route can forget it.
-- A view with an INSTEAD OF trigger is SQLite's stored procedure: inserting a row calls it.
-- Nothing here needs `recursive_triggers`, which a remote database does not let us set.

------------------------------------------------------------------------------------------- Counts

CREATE TABLE task_counts (
  project INTEGER NOT NULL,
  status  TEXT NOT NULL,
  state   TEXT NOT NULL,
  n       INTEGER NOT NULL,
  PRIMARY KEY (project, status, state)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER task_is_counted AFTER INSERT ON tasks
BEGIN
  INSERT INTO task_counts VALUES (new.project, new.status, new.state, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;

CREATE TRIGGER task_is_recounted AFTER UPDATE ON tasks
WHEN new.status <> old.status OR new.state <> old.state OR new.project <> old.project
BEGIN
  UPDATE task_counts SET n = n - 1 WHERE project = old.project AND status = old.status AND state = old.state;
  INSERT INTO task_counts VALUES (new.project, new.status, new.state, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;

-------------------------------------------------------------------------------------------- Lanes

-- Queued tasks that no claim can tell apart (same column, assignee, type, batch, tags and locks) share a
-- lane. A claim looks only at each lane's head, so it passes over any number of unsuitable tasks at once.
CREATE TABLE lanes (
  project   INTEGER NOT NULL,
  state     TEXT NOT NULL,
  lane      INTEGER NOT NULL,
  n         INTEGER NOT NULL,
  priority  INTEGER NOT NULL,
  queued_at INTEGER NOT NULL,
  head      INTEGER NOT NULL,
  PRIMARY KEY (project, state, lane)
) STRICT, WITHOUT ROWID;

CREATE INDEX lanes_in_claim_order ON lanes (project, priority DESC, queued_at, head);
CREATE INDEX tasks_ready ON tasks (project, state, lane, priority DESC, queued_at) WHERE status = 'queued';

CREATE TRIGGER new_task_joins_lane AFTER INSERT ON tasks WHEN new.status = 'queued'
BEGIN
  INSERT INTO lanes VALUES (new.project, new.state, new.lane, 1, new.priority, new.queued_at, new.id)
  ON CONFLICT DO UPDATE SET n = n + 1;
END;

CREATE TRIGGER task_changes_lane AFTER UPDATE ON tasks
WHEN (old.status = 'queued' OR new.status = 'queued')
 AND (old.status, old.project, old.state, old.lane, old.priority, old.queued_at)
  <> (new.status, new.project, new.state, new.lane, new.priority, new.queued_at)
BEGIN
  DELETE FROM lanes
  WHERE old.status = 'queued' AND project = old.project AND state = old.state AND lane = old.lane AND n = 1;

  UPDATE lanes SET n = n - 1
  WHERE old.status = 'queued' AND project = old.project AND state = old.state AND lane = old.lane;

  -- One trigger does both halves because their order matters, and the order of triggers is undefined.
  INSERT INTO lanes
  SELECT new.project, new.state, new.lane, 1, new.priority, new.queued_at, new.id WHERE new.status = 'queued'
  ON CONFLICT DO UPDATE SET n = n + 1;
END;

CREATE TRIGGER lane_finds_its_head AFTER UPDATE OF n ON lanes
BEGIN
  UPDATE lanes SET (priority, queued_at, head) = (
    SELECT priority, queued_at, id FROM tasks INDEXED BY tasks_ready
    WHERE status = 'queued' AND project = new.project AND state = new.state AND lane = new.lane
    ORDER BY priority DESC, queued_at, id LIMIT 1)
  WHERE project = new.project AND state = new.state AND lane = new.lane;
END;

----------------------------------------------------------------------------- Locks and maxRunning

-- Paths end in '/', so that `src/auth` covers `src/auth/login.rs` and not `src/authors`.
CREATE TABLE held_locks (
  project INTEGER NOT NULL,
  task    INTEGER NOT NULL,
  path    TEXT NOT NULL,
  PRIMARY KEY (project, task, path)
) STRICT, WITHOUT ROWID;

CREATE VIEW lock_conflicts (task, holder) AS
SELECT t.id, held.task
FROM tasks t CROSS JOIN json_each(t.locks) wanted CROSS JOIN held_locks held
WHERE held.project = t.project AND held.task <> t.id
  AND (instr(wanted.value || '/', held.path) = 1 OR instr(held.path, wanted.value || '/') = 1);

CREATE TRIGGER running_task_holds_its_locks AFTER UPDATE OF kind, locks, project ON tasks
WHEN old.locks IS NOT NULL OR new.locks IS NOT NULL
BEGIN
  DELETE FROM held_locks WHERE project = old.project AND task = old.id;

  SELECT RAISE(ABORT, 'locks_are_free') FROM lock_conflicts WHERE new.kind = 'running' AND task = new.id;

  INSERT OR IGNORE INTO held_locks
  SELECT new.project, new.id, value || '/' FROM json_each(new.locks) WHERE new.kind = 'running';
END;

CREATE VIEW full_projects (project) AS
SELECT id FROM projects p
WHERE max_running IS NOT NULL
  AND max_running <= (SELECT total(n) FROM task_counts WHERE project = p.id AND status = 'running');

CREATE TRIGGER starting_task_needs_room BEFORE UPDATE OF kind ON tasks
WHEN new.kind = 'running' AND old.kind <> 'running'
BEGIN
  SELECT RAISE(ABORT, 'project_has_room') FROM full_projects WHERE project = new.project;
END;

--------------------------------------------------------------------------- Dependents and parents

-- Decides whether one task waits for a dependency, its own or an ancestor's.
CREATE VIEW gate (task, at) AS SELECT 0, 0 WHERE 0;

CREATE TRIGGER task_is_gated INSTEAD OF INSERT ON gate
BEGIN
  UPDATE tasks SET gated = NOT gated, version = version + 1, updated_at = new.at
  WHERE id = new.task AND gated <> (
    EXISTS (SELECT 1 FROM links INDEXED BY links_unmet WHERE task = new.task AND unmet)
    OR EXISTS (SELECT 1 FROM ancestry a CROSS JOIN links l INDEXED BY links_unmet
               WHERE a.task = new.task AND l.task = a.ancestor AND l.unmet));
END;

CREATE TRIGGER readiness_is_logged AFTER UPDATE OF gated, subtasks, delayed ON tasks
WHEN new.status <> old.status AND new.kind = old.kind
 -- Coming due keeps the version; an edit of `notBefore` raises it, and logs its own event.
 AND (new.gated <> old.gated OR new.subtasks IS NOT old.subtasks OR new.version = old.version)
BEGIN
  INSERT INTO events (at, kind, project, task, state, status)
  VALUES (new.updated_at, iif(new.status = 'queued', 'task_unblocked', 'task_blocked'),
          new.project, new.id, new.state, new.status);
END;

-- Gates a task and all its descendants.
CREATE VIEW gate_family (task, at) AS SELECT 0, 0 WHERE 0;

CREATE TRIGGER family_is_gated INSTEAD OF INSERT ON gate_family
BEGIN
  INSERT INTO gate SELECT new.task, new.at UNION ALL SELECT task, new.at FROM ancestry WHERE ancestor = new.task;
END;

-- Tells a task's dependents whether it is completed.
CREATE VIEW settle_dependents (task, unmet, at) AS SELECT 0, 0, 0 WHERE 0;

CREATE TRIGGER dependents_are_settled INSTEAD OF INSERT ON settle_dependents
WHEN (SELECT unmet FROM links WHERE target = new.task AND kind = 'depends_on') <> new.unmet
BEGIN
  UPDATE links SET unmet = new.unmet WHERE target = new.task AND kind = 'depends_on';
  INSERT INTO gate_family SELECT task, new.at FROM links WHERE target = new.task AND kind = 'depends_on';
END;

CREATE VIEW subtask_summaries (task, summary) AS
SELECT p.id, CASE
  WHEN EXISTS (SELECT 1 FROM tasks WHERE parent = p.id
               AND status IN ('queued', 'blocked', 'waiting', 'running', 'review')) THEN 'open'
  WHEN EXISTS (SELECT 1 FROM tasks WHERE parent = p.id AND status = 'failed') THEN 'stuck'
  WHEN EXISTS (SELECT 1 FROM tasks WHERE parent = p.id AND status = 'completed') THEN 'done'
  WHEN EXISTS (SELECT 1 FROM tasks WHERE parent = p.id AND status = 'cancelled') THEN 'stuck' END
FROM tasks p;

-- Makes one parent follow its subtasks. It completes itself only if there is nothing left for anyone to
-- do: it was never claimed, has no criteria or review, and nothing else holds it back.
CREATE VIEW settle_parent (task, summary, at) AS SELECT 0, '', 0 WHERE 0;

CREATE TRIGGER parent_follows_subtasks INSTEAD OF INSERT ON settle_parent
WHEN new.summary IS NOT (SELECT subtasks FROM tasks WHERE id = new.task)
BEGIN
  UPDATE tasks SET subtasks = new.summary, kind = 'completed', self_completed = 1, completed_at = new.at,
    state = (SELECT done_state FROM projects WHERE id = project), version = version + 1, updated_at = new.at
  WHERE id = new.task AND new.summary = 'done' AND kind = 'queued' AND deleted_at IS NULL
    AND started_at IS NULL AND NOT has_criteria AND review = 'none'
    AND NOT (failed OR gated OR delayed OR asking) AND hold IS NULL;

  UPDATE tasks SET subtasks = new.summary, kind = 'queued', self_completed = 0, completed_at = NULL,
    state = (SELECT home_state FROM projects WHERE id = project), version = version + 1, updated_at = new.at
  WHERE id = new.task AND new.summary IN ('open', 'stuck') AND self_completed AND deleted_at IS NULL;

  INSERT INTO events (at, kind, project, task, state, status)
  SELECT new.at, iif(self_completed, 'task_completed', 'task_reopened'), project, id, state, status
  FROM tasks WHERE id = new.task AND subtasks IS new.summary;

  UPDATE tasks SET subtasks = new.summary, version = version + 1, updated_at = new.at
  WHERE id = new.task AND subtasks IS NOT new.summary;

  INSERT INTO settle_dependents SELECT id, kind <> 'completed', new.at FROM tasks WHERE id = new.task;
END;

-- Reads a parent's summary at its turn, after the generation below it has settled.
CREATE VIEW settle_ancestor (task, at) AS SELECT 0, 0 WHERE 0;

CREATE TRIGGER ancestor_is_settled INSTEAD OF INSERT ON settle_ancestor
BEGIN
  INSERT INTO settle_parent VALUES (new.task, (SELECT summary FROM subtask_summaries WHERE task = new.task), new.at);
END;

-- The one step that every change to a task ends with, after logging its own event.
CREATE VIEW settle (task, at) AS SELECT 0, 0 WHERE 0;

CREATE TRIGGER task_is_settled INSTEAD OF INSERT ON settle
WHEN EXISTS (SELECT 1 FROM links WHERE target = new.task) OR EXISTS (SELECT 1 FROM ancestry WHERE task = new.task)
BEGIN
  INSERT INTO settle_dependents SELECT id, kind <> 'completed', new.at FROM tasks WHERE id = new.task;
  INSERT INTO settle_ancestor SELECT ancestor, new.at FROM ancestry WHERE task = new.task ORDER BY distance;
END;
