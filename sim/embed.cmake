# Writes `output`, which defines embedded_files(). The other arguments are pairs of a name and the
# file to build in under it.
function(esesim_embed output)
  set(entries "")
  while(ARGN)
    list(POP_FRONT ARGN name path)
    file(READ ${path} text HEX)
    string(LENGTH "${text}" digits)
    math(EXPR bytes "${digits} / 2")
    string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
    string(APPEND entries "      {\"${name}\", {\"${text}\", ${bytes}}},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endwhile()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "support/embedded.hpp"

std::span<const esesim::EmbeddedFile> esesim::embedded_files() {
  static const EmbeddedFile files[] = {
@entries@  };
  return files;
}
]])
endfunction()
