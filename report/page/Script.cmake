# nestprof_embed_script(TARGET module...): joins ES modules into one, as script.js.inc, and gives its
# Content-Security-Policy hash as script.hash.inc. Their imports go, so top-level names must differ
# between modules, and each must come after those whose values it needs at once.
function(nestprof_embed_script target)
  set(script "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(REGEX REPLACE "(^|\n)import {[^}]*} from \"[./a-z_]+\";" "" text "${text}")
    string(APPEND script "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()

  # CMake has no base64. The digest's 64 hex digits and two more are eleven groups of 24 bits.
  string(SHA256 digest "${script}")
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  set(hash "")
  foreach(start RANGE 0 60 6)
    string(SUBSTRING ${digest}00 ${start} 6 group)
    foreach(shift 18 12 6 0)
      math(EXPR index "(0x${group} >> ${shift}) & 63")
      string(SUBSTRING ${alphabet} ${index} 1 letter)
      string(APPEND hash ${letter})
    endforeach()
  endforeach()
  string(SUBSTRING ${hash} 0 43 hash)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  file(CONFIGURE OUTPUT ${folder}/script.js.inc CONTENT "R\"embedded(@script@)embedded\"" @ONLY)
  file(CONFIGURE OUTPUT ${folder}/script.hash.inc CONTENT "\"'sha256-@hash@='\"" @ONLY)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
