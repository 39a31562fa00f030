-- OpenMP. docs/openmp.md explains it.

-- A directive, or a call that takes a lock. Like the rest of the code, it is shared by runs.
CREATE TABLE omp_construct (
  id INTEGER PRIMARY KEY,
  module_id INTEGER REFERENCES module,
  file_id INTEGER REFERENCES source_file,
  line INTEGER,
  address INTEGER,  -- of its call, where the line is unknown
  kind TEXT NOT NULL,
  function TEXT
);
CREATE INDEX omp_construct_by_line ON omp_construct (module_id, file_id, line, address);
-- The regions that a construct was seen in.
CREATE TABLE omp_nesting (
  construct_id INTEGER NOT NULL REFERENCES omp_construct,
  region_id INTEGER NOT NULL REFERENCES omp_construct,
  PRIMARY KEY (construct_id, region_id)
) WITHOUT ROWID;
CREATE TABLE omp_time (
  thread_id INTEGER NOT NULL REFERENCES thread ON DELETE CASCADE,
  construct_id INTEGER NOT NULL REFERENCES omp_construct,
  nested INTEGER NOT NULL,  -- a region inside another
  calls INTEGER,
  led_calls INTEGER,  -- as thread 0 of its team, or where no team is involved
  team_size INTEGER, schedule TEXT, work INTEGER, wait INTEGER,
  led_time INTEGER,  -- in the led calls
  overhead INTEGER,  -- of a region's led time, while no thread was in its body
  PRIMARY KEY (thread_id, construct_id, nested)
) WITHOUT ROWID;
CREATE TABLE omp_thread (
  thread_id INTEGER PRIMARY KEY REFERENCES thread ON DELETE CASCADE,
  number INTEGER
);
-- A loop's sampled time, with its inner loops and libraries, in each construct and (NULL) in none.
CREATE TABLE omp_loop (
  part_id INTEGER NOT NULL REFERENCES part ON DELETE CASCADE,
  scope_id INTEGER NOT NULL REFERENCES scope,
  construct_id INTEGER REFERENCES omp_construct,
  time INTEGER
);
CREATE INDEX omp_loop_by_part ON omp_loop (part_id);

CREATE VIEW _loop_construct AS
SELECT run, scope_id, construct_id FROM (
  SELECT run.number AS run, scope_id, construct_id, row_number() OVER (
           PARTITION BY run.number, scope_id ORDER BY sum(time) DESC, construct_id) AS place
  FROM omp_loop JOIN part ON part.id = part_id JOIN run ON run.id = run_id
  GROUP BY run.number, scope_id, construct_id
) WHERE place = 1;

CREATE VIEW _omp_time AS
SELECT thread_id, construct_id, sum(calls) AS calls, sum(led_calls) AS led_calls,
       max(team_size) AS team_size, max(schedule) AS schedule, sum(work) AS work, sum(wait) AS wait,
       sum(led_time) AS led_time, sum(overhead) AS overhead
FROM omp_time GROUP BY thread_id, construct_id;

CREATE VIEW omp AS
WITH by_phase AS (
  SELECT run, construct_id, sum(led_calls) AS calls, count(*) AS threads,
         max(led_time) AS wall_time, max(work) AS work_max, sum(work) AS work, sum(wait) AS wait,
         max(schedule) AS schedule
  FROM _omp_time JOIN _thread ON _thread.id = thread_id
  GROUP BY run, construct_id, phase
)
SELECT run, c.id, kind AS construct, function, source_file.path AS file, line,
       iif(address IS NULL, NULL, printf('0x%x', address)) AS address, sum(calls) AS calls,
       sum(threads) AS threads, sum(wall_time) / 1e9 AS wall_time, max(work_max) / 1e9 AS work_max,
       sum(work) / 1e9 / sum(threads) AS work_mean, sum(wait) / 1e9 AS wait_time,
       1.0 * max(work_max) * sum(threads) / sum(work) AS imbalance, max(schedule) AS schedule
FROM by_phase
JOIN omp_construct AS c ON c.id = construct_id
LEFT JOIN source_file ON source_file.id = file_id
GROUP BY run, c.id;

CREATE VIEW omp_threads AS
SELECT run, construct_id AS id, host, nullif(step, '') AS step, rank, pid, tid,
       number AS omp_thread, calls, work / 1e9 AS work, wait / 1e9 AS wait
FROM _omp_time JOIN _thread ON _thread.id = thread_id LEFT JOIN omp_thread USING (thread_id);
