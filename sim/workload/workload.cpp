#include "workload/workload.hpp"

#include "config/source.hpp"
#include "workload/layer_list.hpp"

namespace esesim {

Workload load_workload(const std::string& source, unsigned seed) {
  const Path path = is_preset(source) ? Path() : short_path(source);
  const Yaml file = read_source(workloads, source);
  Workload workload = read_layer_list(file, path.parent_path(), seed);
  const Yaml* name = file.find("name");
  workload.name = name != nullptr ? name->text() : Path(source).stem().string();
  if (!path.empty()) {
    workload.files.insert(workload.files.begin(), path);
  }
  return workload;
}

}  // namespace esesim
