-- PAPI's counts. docs/counters.md explains them.

CREATE TABLE thread_count (
  thread_id INTEGER NOT NULL REFERENCES thread ON DELETE CASCADE,
  event TEXT NOT NULL,
  value INTEGER,             -- NULL if it was never read
  complete INTEGER NOT NULL  -- whether it was read at the thread's end
);
CREATE INDEX thread_count_by_thread ON thread_count (thread_id);

-- The part of that inside the body of a parallel region, for each call site of the region.
CREATE TABLE region_count (
  thread_id INTEGER NOT NULL REFERENCES thread ON DELETE CASCADE,
  event TEXT NOT NULL,
  value INTEGER NOT NULL,
  file_id INTEGER REFERENCES source_file,
  line INTEGER,
  site TEXT  -- function and address, where the line is unknown
);
CREATE INDEX region_count_by_thread ON region_count (thread_id);

-- Sampled events, by the innermost loop or else the function that they happened in.
CREATE TABLE event_sample (
  process_id INTEGER NOT NULL REFERENCES process ON DELETE CASCADE,
  scope_id INTEGER NOT NULL REFERENCES scope,
  event TEXT NOT NULL,     -- 'cycles', 'instructions' or 'page_faults'
  value INTEGER NOT NULL,  -- how many events the samples stand for
  samples INTEGER NOT NULL,
  PRIMARY KEY (process_id, scope_id, event)
) WITHOUT ROWID;

CREATE VIEW counters AS
SELECT run.number AS run, event, host, rank, pid, tid, value, complete
FROM thread_count
JOIN thread ON thread.id = thread_id
JOIN process ON process.id = thread.process_id
JOIN part ON part.id = process.part_id
JOIN run ON run.id = part.run_id
WHERE value IS NOT NULL;
