-- Commits append their counts, since updating in place would rewrite most pages. This sums them.
CREATE TEMP TABLE folded AS
  SELECT thread_id, frame_id, sum(samples), sum(time), sum(gpu_busy_time)
  FROM sample GROUP BY thread_id, frame_id;
DELETE FROM sample;
INSERT INTO sample SELECT * FROM folded;
DROP TABLE folded;
