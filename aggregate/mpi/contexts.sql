-- The leaves of one category and the calls that lead to them. A parent's id is below its children's.
WITH RECURSIVE wanted (id) AS (
  SELECT id FROM context WHERE category_id = ? AND scope_id IS NOT NULL
  UNION
  SELECT parent_id FROM context JOIN wanted USING (id)
)
SELECT context.id, context.parent_id, context.scope_id IS NOT NULL, scope.id, module.category_id,
       source_file.path, location.line
FROM wanted
JOIN context USING (id)
LEFT JOIN location ON location.id = context.call_id
JOIN scope ON scope.id = coalesce(context.scope_id, location.scope_id)
JOIN module ON module.id = scope.module_id
LEFT JOIN source_file ON source_file.id = location.file_id
ORDER BY context.id
