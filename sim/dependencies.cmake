# The libraries that the tool needs beyond those of the models.
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options GLOBAL)
find_package(nlohmann_json 3.11 REQUIRED GLOBAL)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET GLOBAL yaml-cpp)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
find_package(Protobuf REQUIRED GLOBAL)  # before ONNX, whose package file assumes it
find_package(ONNX REQUIRED GLOBAL)
