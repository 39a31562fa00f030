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

CREATE VIEW gpus AS
SELECT run, host, uuid, name, sum(busy_time) / 1e9 AS busy_time, sum(users) AS processes
FROM (
  SELECT run.number AS run, host, uuid, gpu_use.name, max(busy_time) AS busy_time,
         sum(is_used) AS users
  FROM gpu_use JOIN process ON process.id = process_id JOIN part ON part.id = part_id
  JOIN run ON run.id = run_id
  GROUP BY part.id, uuid
)
GROUP BY run, host, uuid;
