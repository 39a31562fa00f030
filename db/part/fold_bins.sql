-- Sums the bins that commits have appended, at the present width.
CREATE TEMP TABLE folded AS
  SELECT process_id, source, frame_id, start - start % bin_width AS wide_start, sum(time)
  FROM bin, node GROUP BY process_id, source, frame_id, wide_start;
DELETE FROM bin;
INSERT INTO bin SELECT * FROM folded;
DROP TABLE folded;
