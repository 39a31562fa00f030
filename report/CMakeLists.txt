nestprof_library(nestprof_report
  SOURCES cell.cpp csv.cpp fit.cpp html.cpp join.cpp json.cpp junit.cpp markdown.cpp markup.cpp
    plots.cpp printable.cpp render.cpp sheet.cpp text.cpp typeset.cpp
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
nestprof_embed(nestprof_report page.css page.html)
