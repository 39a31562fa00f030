-- How the GPUs were used, as the collectors saw it.

-- A GPU that a process could see.
CREATE TABLE gpu_use (
  process_id INTEGER NOT NULL REFERENCES process ON DELETE CASCADE,
  uuid TEXT, name TEXT,
  is_used INTEGER,    -- by this process
  busy_time INTEGER,  -- with the work of any process of the same part
  PRIMARY KEY (process_id, uuid)
) WITHOUT ROWID;

-- The share of a row of `sample` that passed while a GPU of its process was busy.
CREATE TABLE gpu_busy_sample (
  thread_id INTEGER NOT NULL REFERENCES thread ON DELETE CASCADE,
  context_id INTEGER NOT NULL,
  time INTEGER,
  PRIMARY KEY (thread_id, context_id)
) WITHOUT ROWID;
