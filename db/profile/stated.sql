-- The rows that another profiler stated, in its seconds and percent. NULL is what it did not state.

CREATE TABLE stated (
  part_id INTEGER NOT NULL REFERENCES part ON DELETE CASCADE,
  scope_id INTEGER NOT NULL REFERENCES scope,
  position INTEGER NOT NULL,  -- in its table
  depth INTEGER,              -- the scope's own counts only the loops known to be around it
  coverage REAL, max_time REAL, wall_time REAL, threads INTEGER, dev_coverage REAL, dev_wall REAL,
  categories TEXT,
  PRIMARY KEY (part_id, scope_id)
) WITHOUT ROWID;

CREATE VIEW _stated AS
SELECT run.number AS run, stated.* FROM stated
JOIN part ON part.id = part_id JOIN run ON run.id = run_id;
