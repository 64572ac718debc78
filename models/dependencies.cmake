# The libraries that the hardware models need.
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt REQUIRED)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(systemc REQUIRED IMPORTED_TARGET systemc)

# SystemC links only against code that names the C++ standard with which it was built.
if(NOT ESESIM_SC_CPLUSPLUS)
  include(CheckCXXSourceCompiles)
  include(CMakePushCheckState)
  foreach(standard 201703 202002 201402 201103)
    cmake_push_check_state(RESET)
    set(CMAKE_REQUIRED_DEFINITIONS -DSC_CPLUSPLUS=${standard}L)
    set(CMAKE_REQUIRED_LIBRARIES PkgConfig::systemc)
    check_cxx_source_compiles("#include <sysc/kernel/sc_ver.h>
      extern \"C\" int sc_main(int, char**) { return 0; }
      int main() { return 0; }" SYSTEMC_LINKS_AS_${standard})
    cmake_pop_check_state()
    if(SYSTEMC_LINKS_AS_${standard})
      set(ESESIM_SC_CPLUSPLUS ${standard}L CACHE STRING "The standard that SystemC was built with")
      break()
    endif()
  endforeach()
  if(NOT ESESIM_SC_CPLUSPLUS)
    message(FATAL_ERROR "SystemC links as no known C++ standard; set ESESIM_SC_CPLUSPLUS")
  endif()
endif()

if(NOT TARGET esesim::systemc)
  add_library(esesim::systemc INTERFACE IMPORTED)
  target_link_libraries(esesim::systemc INTERFACE PkgConfig::systemc)
  target_compile_definitions(esesim::systemc INTERFACE SC_CPLUSPLUS=${ESESIM_SC_CPLUSPLUS})
  if(systemc_VERSION VERSION_GREATER_EQUAL 3)
    # SystemC 2.3 needs SC_HAS_PROCESS, of which SystemC 3 warns.
    target_compile_definitions(esesim::systemc INTERFACE SC_ALLOW_DEPRECATED_IEEE_API)
  endif()
endif()
