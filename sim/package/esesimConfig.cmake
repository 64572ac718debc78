# find_package(esesim) gives esesim::models, the hardware, and esesim::compiler.
include(${CMAKE_CURRENT_LIST_DIR}/models/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/sim/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/esesimTargets.cmake)
