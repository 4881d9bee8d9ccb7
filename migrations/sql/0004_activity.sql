-- The only source for audit, notifications, live streams and webhooks. Ids rise in commit order.
CREATE TABLE events (
  id      INTEGER PRIMARY KEY,
  at      INTEGER NOT NULL,
  kind    TEXT NOT NULL,
  -- NULL for what the server did by itself, such as expiring a lease.
  actor   INTEGER,
  agent   TEXT,
  -- NULL for changes to the server as a whole, which only admins see.
  project INTEGER,
  task    INTEGER,
  lease   INTEGER,
  -- Where the change left the task.
  state   TEXT,
  status  TEXT,
  -- JSON: `{"changes": {field: {"old": …, "new": …}}}` and whatever else the kind has to say.
  data    TEXT,
  -- Another project of which `data` speaks. Whoever may not see that project gets no `data`.
  tells_of INTEGER
) STRICT;

CREATE INDEX events_by_project ON events (project);
CREATE INDEX events_by_task ON events (task) WHERE task IS NOT NULL;
-- The three kinds that every task has are never far off, and indexing them would slow the queue.
CREATE INDEX rare_events ON events (kind) WHERE kind <> 'task_created' AND kind <> 'task_claimed' AND kind <> 'task_completed';

-- The last event of which an actor was notified. Project 0 stands for connections that name none.
CREATE TABLE notification_cursors (
  actor   INTEGER NOT NULL,
  project INTEGER NOT NULL,
  event   INTEGER NOT NULL,
  PRIMARY KEY (actor, project)
) STRICT, WITHOUT ROWID;

-- The first answer to each `requestId`.
CREATE TABLE requests (
  actor      INTEGER NOT NULL,
  request_id TEXT NOT NULL,
  digest     TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  answer     TEXT NOT NULL,
  PRIMARY KEY (actor, request_id)
) STRICT;

CREATE INDEX requests_by_age ON requests (created_at);
