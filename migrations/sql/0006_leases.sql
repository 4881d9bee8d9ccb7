-- One row for each attempt. Inserting a lease claims its task, and giving it an outcome reports on it:
-- the triggers below move the card, so a claim or a report is one guarded statement with no prior read.
CREATE TABLE leases (
  id           INTEGER PRIMARY KEY,
  secret       TEXT NOT NULL,
  task         INTEGER NOT NULL,
  project      INTEGER NOT NULL,
  actor        INTEGER NOT NULL,
  -- NULL when a person started the task, as is `expires_at`: that lease never expires.
  agent        TEXT,
  purpose      TEXT NOT NULL,
  from_state   TEXT NOT NULL,
  work_state   TEXT NOT NULL,
  started_at   INTEGER NOT NULL,
  duration     INTEGER NOT NULL,
  expires_at   INTEGER,
  -- The claim's filters, which `next: true` uses again.
  want_state   TEXT,
  want_type    TEXT,
  want_batch   TEXT,
  want_tags    TEXT,
  outcome      TEXT,
  ended_at     INTEGER,
  -- With 'completed': the column that the card goes to.
  to_state     TEXT,
  -- With 'failed': that no retry is wanted.
  final        INTEGER NOT NULL DEFAULT 0,
  -- With 'released': when the task may be claimed again.
  not_before   INTEGER,
  -- With 'expired': the task's version afterwards. A late completion needs it to be current still.
  task_version INTEGER,
  -- The error, the reason for a release, or the question.
  note         TEXT,
  CONSTRAINT lease_purpose_is_known CHECK (purpose = 'work' OR purpose = 'review'),
  CONSTRAINT ended_leases_have_an_outcome CHECK ((outcome IS NULL) = (ended_at IS NULL))
) STRICT;

CREATE INDEX leases_by_task ON leases (task);
CREATE UNIQUE INDEX one_live_lease_per_agent ON leases (project, actor, agent) WHERE outcome IS NULL;
CREATE INDEX leases_by_expiry ON leases (project, expires_at) WHERE outcome IS NULL;

CREATE TRIGGER one_live_lease_per_task BEFORE INSERT ON leases WHEN new.outcome IS NULL
BEGIN
  SELECT RAISE(ABORT, 'batch_is_stale') FROM leases WHERE task = new.task AND outcome IS NULL;
END;

CREATE TRIGGER lease_claims_its_task AFTER INSERT ON leases WHEN new.outcome IS NULL
BEGIN
  UPDATE tasks SET state = new.work_state, kind = 'running', hold = NULL, attempts = attempts + 1,
    worker = new.actor, agent = new.agent, template = (SELECT version FROM task_types WHERE id = task_type),
    started_at = coalesce(started_at, new.started_at), version = version + 1, updated_at = new.started_at
  WHERE id = new.task AND new.purpose = 'work';

  INSERT INTO events (at, kind, actor, agent, project, task, lease, state, status, data)
  VALUES (new.started_at, iif(new.purpose = 'work', 'task_claimed', 'review_claimed'), new.actor, new.agent,
          new.project, new.task, new.id, new.work_state, iif(new.purpose = 'work', 'running', 'review'),
          json_object('from', new.from_state));
END;

CREATE TRIGGER completed_lease_moves_its_card AFTER UPDATE OF outcome ON leases WHEN new.outcome = 'completed'
BEGIN
  UPDATE tasks SET state = new.to_state, failed = 0, delayed = 0, releases = 0, queued_at = new.ended_at,
    (kind, completed_at, attempts) = (
      SELECT s.kind, iif(s.kind = 'completed', new.ended_at, NULL), iif(s.kind = 'queued', 0, tasks.attempts)
      FROM states s WHERE s.project = new.project AND s.name = new.to_state),
    approved = iif(approved, EXISTS (
      SELECT 1 FROM exits e
      WHERE e.project = new.project AND e.state = new.work_state AND e.target = new.to_state AND e.keeps_approval), 0),
    worker = new.actor, agent = new.agent, version = version + 1, updated_at = new.ended_at
  WHERE id = new.task;

  INSERT INTO events (at, kind, actor, agent, project, task, lease, state, status, data)
  SELECT new.ended_at,
         CASE kind WHEN 'completed' THEN 'task_completed' WHEN 'review' THEN 'task_submitted' ELSE 'task_transitioned' END,
         new.actor, new.agent, project, id, new.id, state, status, json_object('from', new.work_state)
  FROM tasks WHERE id = new.task;

  INSERT INTO settle VALUES (new.task, new.ended_at);
END;

-- The outcome 'moved' has no trigger: whoever moved the card has already said where it goes.
CREATE TRIGGER unfinished_lease_puts_its_card_back AFTER UPDATE OF outcome ON leases
WHEN new.outcome = 'failed' OR new.outcome = 'expired' OR new.outcome = 'released' OR new.outcome = 'asked'
BEGIN
  -- Failure and expiry spend the attempt, and wait out the project's delay: doubling, with jitter.
  UPDATE tasks SET failed = new.final OR attempts > max_retries, releases = 0, queued_at = new.ended_at,
    (not_before, delayed) = (
      SELECT iif(wait > 0, new.ended_at + wait + abs(random() % (wait / 4 + 1)), tasks.not_before), wait > 0
      FROM (SELECT iif(new.final OR tasks.attempts > tasks.max_retries, 0,
                       min(retry_delay_seconds * 1000 << max(tasks.attempts - 1, 0), 86400000)) AS wait
            FROM projects WHERE id = new.project)),
    kind = 'queued', state = new.from_state, worker = NULL, agent = NULL,
    version = version + 1, updated_at = new.ended_at
  WHERE id = new.task AND new.purpose = 'work' AND new.outcome IN ('failed', 'expired');

  -- A release or a question gives the attempt back and keeps the task's place in the queue.
  UPDATE tasks SET attempts = max(attempts - 1, 0), asking = new.outcome = 'asked',
    releases = iif(new.outcome = 'released', releases + 1, 0),
    hold = iif(new.outcome = 'released' AND releases + 1 >= 10, 'releases', hold),
    not_before = coalesce(new.not_before, not_before), delayed = new.not_before IS NOT NULL,
    kind = 'queued', state = new.from_state, worker = NULL, agent = NULL,
    version = version + 1, updated_at = new.ended_at
  WHERE id = new.task AND new.purpose = 'work' AND new.outcome IN ('released', 'asked');

  -- A review that ends with no verdict goes to the back, so that it starves no other, and counts as a release.
  UPDATE tasks SET releases = releases + 1, hold = iif(releases + 1 >= 10, 'releases', hold),
    queued_at = new.ended_at, version = version + 1, updated_at = new.ended_at
  WHERE id = new.task AND new.purpose = 'review' AND new.outcome <> 'asked';

  UPDATE tasks SET asking = 1, version = version + 1, updated_at = new.ended_at
  WHERE id = new.task AND new.purpose = 'review' AND new.outcome = 'asked';

  INSERT INTO task_outcomes (task, error)
  SELECT new.task, new.note WHERE new.purpose = 'work' AND new.outcome IN ('failed', 'expired')
  ON CONFLICT DO UPDATE SET error = excluded.error;

  INSERT INTO events (at, kind, actor, agent, project, task, lease, state, status, data)
  SELECT new.ended_at,
         CASE WHEN failed THEN 'task_failed'
              WHEN new.outcome = 'failed' THEN 'attempt_failed'
              WHEN new.outcome = 'expired' THEN 'lease_expired'
              WHEN new.outcome = 'released' THEN 'task_released'
              ELSE 'question_asked' END,
         iif(new.outcome = 'expired', NULL, new.actor), new.agent, project, id, new.id, state, status,
         json_patch(json_object('from', new.work_state), json_object(
           'note', new.note, 'attempts', attempts, 'notBefore', iif(delayed, not_before, new.not_before), 'hold', hold))
  FROM tasks WHERE id = new.task;

  INSERT INTO settle VALUES (new.task, new.ended_at);
END;

-- What the passing of time does to a project: leases lapse, and delayed tasks come due.
-- Every claim calls it, so it looks before it sets up either update.
CREATE VIEW sweep (project, at) AS SELECT 0, 0 WHERE 0;

CREATE TRIGGER project_is_swept INSTEAD OF INSERT ON sweep
WHEN EXISTS (SELECT 1 FROM leases WHERE project = new.project AND outcome IS NULL AND expires_at <= new.at)
  OR EXISTS (SELECT 1 FROM tasks INDEXED BY tasks_delayed WHERE project = new.project AND delayed AND not_before <= new.at)
BEGIN
  UPDATE leases SET outcome = 'expired', ended_at = new.at, note = 'The lease expired.',
    task_version = (SELECT version + 1 FROM tasks WHERE id = task)
  WHERE project = new.project AND outcome IS NULL AND expires_at <= new.at;

  UPDATE tasks SET delayed = 0, queued_at = max(queued_at, not_before), updated_at = new.at
  WHERE id IN (SELECT id FROM tasks INDEXED BY tasks_delayed WHERE project = new.project AND delayed AND not_before <= new.at);
END;
