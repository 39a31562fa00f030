-- What OpenACC data clauses and OpenMP maps moved. docs/data-clauses.md explains it.

-- One variable in one clause, at one call site of one process. What was not recorded is NULL.
CREATE TABLE data_clause (
  process_id INTEGER NOT NULL REFERENCES process ON DELETE CASCADE,
  file_id INTEGER REFERENCES source_file,
  line INTEGER,
  site TEXT,  -- function and offset, where the line is unknown
  directive TEXT, clause TEXT,
  variable TEXT,  -- '#N' if it has no name; NULL for all that a log does not name
  section TEXT,
  implicit INTEGER,  -- whether the compiler added the clause
  simulated INTEGER NOT NULL,
  calls INTEGER, bytes_requested INTEGER, bytes_to_device INTEGER, bytes_to_host INTEGER,
  bytes_overhead INTEGER, time INTEGER, copies INTEGER, allocations INTEGER,
  most_repeats INTEGER,    -- the most copies of one host range in one direction
  bytes_repeated INTEGER,  -- in all copies but the first of each range and direction
  live_mappings INTEGER, live_bytes INTEGER,  -- still on the device when last seen
  frees INTEGER  -- only a log has them
);
CREATE INDEX data_clause_by_process ON data_clause (process_id);

-- A rank of an imported log. docs/import-offload.md explains it.
CREATE TABLE logged_process (
  process_id INTEGER PRIMARY KEY REFERENCES process ON DELETE CASCADE,
  ended INTEGER,  -- nothing shows that its log was cut short
  transfer_blocks INTEGER, peak_device_memory INTEGER
);

CREATE VIEW _logged_process AS
SELECT logged_process.*, sum(allocations) AS allocations, sum(frees) AS frees
FROM logged_process LEFT JOIN data_clause USING (process_id) GROUP BY process_id;

CREATE VIEW _logged_run AS
SELECT run, sum(transfer_blocks) AS transfer_blocks, sum(allocations) AS device_allocations,
       sum(frees) AS device_frees, max(peak_device_memory) AS peak_device_memory
FROM _logged_process JOIN _process_run USING (process_id) GROUP BY run;

-- Inlining and unrolling give one directive several call sites.
CREATE VIEW _process_data AS
SELECT process_id, path AS file, line, site, directive, clause, variable, section, simulated,
       max(implicit) AS implicit, sum(calls) AS calls,
       iif(count(bytes_requested) = count(*), sum(bytes_requested), NULL) AS bytes_requested,
       sum(bytes_to_device) AS bytes_to_device, sum(bytes_to_host) AS bytes_to_host,
       sum(bytes_overhead) AS bytes_overhead, sum(time) AS time, sum(copies) AS copies,
       sum(allocations) AS allocations, max(most_repeats) AS most_repeats,
       sum(bytes_repeated) AS bytes_repeated, sum(live_mappings) AS live_mappings,
       sum(live_bytes) AS live_bytes, sum(frees) AS frees
FROM data_clause LEFT JOIN source_file ON source_file.id = file_id
GROUP BY process_id, file_id, line, site, directive, clause, variable, section, simulated;

CREATE VIEW data AS
SELECT run.number AS run, file, line, site, directive, clause, variable, section,
       max(implicit) AS implicit, simulated, sum(calls) AS calls,
       iif(count(bytes_requested) = count(*), sum(bytes_requested), NULL) AS bytes_requested,
       sum(bytes_to_device) AS bytes_to_device, sum(bytes_to_host) AS bytes_to_host,
       sum(bytes_overhead) AS bytes_overhead, sum(time) / 1e9 AS time, sum(copies) AS copies,
       sum(allocations) AS allocations, sum(frees) AS frees, count(*) AS ranks,
       min(bytes_to_device + bytes_to_host) AS min_rank_bytes,
       max(bytes_to_device + bytes_to_host) AS max_rank_bytes,
       min(time) / 1e9 AS min_rank_time, max(time) / 1e9 AS max_rank_time
FROM _process_data
JOIN process ON process.id = process_id
JOIN part ON part.id = process.part_id
JOIN run ON run.id = part.run_id
GROUP BY run.number, file, line, site, directive, clause, variable, section, simulated;
