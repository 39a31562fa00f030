-- Derives the columns of `run` from its parts.

CREATE TEMP VIEW run_launch AS
SELECT run_id, host, launch.* FROM launch JOIN part ON part.id = part_id;
CREATE TEMP VIEW run_process AS
SELECT run_id, process.* FROM process JOIN part ON part.id = part_id;

UPDATE run SET
  started_at = (SELECT min(started_at) FROM part WHERE run_id = run.id),
  (command, label, directory) = (
    SELECT command, label, nullif(directory, '') FROM run_launch WHERE run_id = run.id
    ORDER BY started_at LIMIT 1),
  git_commit = (
    SELECT iif(count(DISTINCT git_commit) = 1, max(git_commit), NULL) FROM part WHERE run_id = run.id),
  exit_code = (
    SELECT iif(count(exit_code) = count(*), max(exit_code), NULL)
    FROM run_launch WHERE run_id = run.id),
  -- Host by host, since their clocks may differ.
  elapsed = (
    SELECT iif(min(ended), max(span), NULL) FROM (
      SELECT count(elapsed) = count(*) AS ended, max(started_at + elapsed) - min(started_at) AS span
      FROM run_launch WHERE run_id = run.id GROUP BY host))
WHERE basis = 'samples';

UPDATE run SET
  started_at = coalesce((SELECT min(started_at) FROM run_launch WHERE run_id = run.id), started_at),
  command = coalesce(
    command, (SELECT command FROM run_process WHERE run_id = run.id ORDER BY started_at LIMIT 1)),
  incomplete = CASE
    WHEN EXISTS (SELECT 1 FROM part WHERE run_id = run.id AND problem IS NOT NULL)
      THEN 'a part of it could not be read'
    WHEN EXISTS (SELECT 1 FROM run_launch WHERE run_id = run.id AND exit_code BETWEEN 129 AND 192)
      THEN 'the command was ended by signal ' || (
        SELECT max(exit_code) - 128 FROM run_launch
        WHERE run_id = run.id AND exit_code BETWEEN 129 AND 192)
    WHEN exit_code IS NULL
      THEN 'the end of the command was not recorded, so it is still running or was killed'
    WHEN EXISTS (SELECT 1 FROM part WHERE run_id = run.id AND NOT finished)
      THEN 'a collector has not finished, so it is still running or was killed'
    -- A program may well kill its own helpers.
    WHEN EXISTS (SELECT 1 FROM run_process WHERE run_id = run.id AND fate = 'killed'
                                             AND (parent_pid IS NULL OR run.exit_code != 0))
      THEN 'a process was killed or crashed'
  END
WHERE basis = 'samples';

UPDATE run SET number = ranked.number
FROM (
  SELECT id, row_number() OVER (ORDER BY moment NULLS LAST, id) - 1 AS number FROM (
    SELECT id, coalesce(started_at, (SELECT min(updated_at) FROM part WHERE run_id = run.id)) AS moment
    FROM run)) AS ranked
WHERE ranked.id = run.id;
