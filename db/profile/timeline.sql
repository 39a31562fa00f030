-- Activity over time, and the events of `run --trace`. docs/export.md explains them.

-- A function's CPU time in a process, in at most 64 bins that follow each other. A width is a power
-- of two and a start is a multiple of it, so the bins of all parts nest.
CREATE TABLE activity_series (
  process_id INTEGER NOT NULL REFERENCES process ON DELETE CASCADE,
  function_id INTEGER NOT NULL REFERENCES scope,
  category_id INTEGER NOT NULL REFERENCES category,
  start INTEGER, width INTEGER,
  unit INTEGER,  -- the time that 1 stands for in `counts`
  counts TEXT,   -- a JSON array
  PRIMARY KEY (process_id, function_id, category_id)
) WITHOUT ROWID;

-- Each process that ran under --trace, with the events that it lost.
CREATE TABLE trace_process (
  process_id INTEGER PRIMARY KEY REFERENCES process ON DELETE CASCADE,
  event_limit INTEGER,  -- of its part
  past_limit INTEGER,
  dropped INTEGER       -- for any other cause
);
-- What events are of: a region, a call from one line, a kernel from one launch.
CREATE TABLE trace_site (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,  -- 'region', 'body', 'call', 'kernel' or 'transfer'
  name TEXT,
  detail TEXT,  -- a call's error, or a transfer's kind of memory
  function TEXT,
  file_id INTEGER REFERENCES source_file,
  line INTEGER
);
CREATE INDEX trace_site_by_line ON trace_site (file_id, line, name);
CREATE TABLE trace_event (
  process_id INTEGER NOT NULL REFERENCES process ON DELETE CASCADE,
  -- Events are in order of thread, then of GPU and stream; within those, of start, outer ones first.
  position INTEGER NOT NULL,
  site_id INTEGER NOT NULL,
  thread_id INTEGER,  -- NULL on a GPU, and on a thread that was not known
  device INTEGER, stream INTEGER, start INTEGER, duration INTEGER,
  correlation INTEGER,  -- equal in a call and the GPU's work that it asked for
  bytes INTEGER,
  PRIMARY KEY (process_id, position)
) WITHOUT ROWID;

-- A run's clock counts from the start of its first collector.
CREATE VIEW _run_span AS
SELECT run_id, min(started_at) AS began, max(updated_at) AS ended FROM part GROUP BY run_id;

CREATE VIEW process_activity AS
SELECT run.number AS run, host, nullif(step, '') AS step, rank, pid,
       max(0, start + bin.key * width - began) / 1e9 AS start,
       (min(ended, start + (bin.key + 1) * width) - began) / 1e9 AS "end",
       scope.id, scope.name AS function, category.name AS category, bin.value * unit / 1e9 AS time
FROM activity_series
JOIN json_each(counts) AS bin ON bin.value > 0
JOIN process ON process.id = process_id
JOIN part ON part.id = part_id
JOIN _run_span USING (run_id)
JOIN run ON run.id = run_id
JOIN scope ON scope.id = activity_series.function_id
JOIN category ON category.id = activity_series.category_id;
