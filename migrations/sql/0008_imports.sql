-- What an import remembers, so that it can resume and makes no duplicates.
CREATE TABLE imported (
  project  INTEGER NOT NULL,
  -- What the file calls the task.
  key      TEXT NOT NULL,
  task     INTEGER NOT NULL,
  -- Set until the task has its links. Meanwhile its hold is 'importing', and its own is kept here.
  unlinked INTEGER NOT NULL,
  hold     TEXT,
  -- Its parent was there before this import.
  adopted  INTEGER NOT NULL,
  PRIMARY KEY (project, key)
) STRICT, WITHOUT ROWID;

CREATE INDEX adopted_imports ON imported (project) WHERE adopted;
