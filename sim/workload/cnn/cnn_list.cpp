#include "workload/cnn/cnn_list.hpp"

#include <set>

#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/cnn/cnn_weights.hpp"
#include "workload/cnn/cnn_windows.hpp"
#include "workload/layers/layer_list.hpp"

namespace esesim {
namespace {

/// Each type of layer, with the keys that only some types have.
const std::vector<std::pair<std::string, std::vector<std::string>>>& cnn_layer_types() {
  static const std::vector<std::pair<std::string, std::vector<std::string>>> types = {
      {"conv",
       {"inputs", "outputs", "kernel", "stride", "padding", "dilation", "groups", "bias",
        "batch_norm", "eps", "density"}},
      {"fc", {"inputs", "outputs", "bias", "batch_norm", "eps", "density"}},
      {"max_pool", {"kernel", "stride", "padding", "dilation", "ceil_mode"}},
      {"average_pool", {"kernel", "stride", "padding", "ceil_mode", "count_include_pad"}},
      {"global_max_pool", {}},
      {"global_average_pool", {}},
      {"batch_norm", {"eps"}},
      {"add", {"with"}},
      {"activation", {}},
  };
  return types;
}

/// A map, and how many axes users see after its channels.
struct ListedMap {
  std::size_t map = 0;
  std::size_t axes = 0;
};

class CnnListReader {
 public:
  CnnListReader(const Yaml& file, const Path& folder, unsigned seed)
      : file_(file), weights_(file, folder, seed) {}

  Workload read() {
    const std::vector<Yaml>& entries = file_.at("layers").list();
    if (entries.empty()) {
      file_.at("layers").fail("there are no layers");
    }
    if (const Yaml* shape = file_.find("input")) {
      add_input(*shape, "input");
    }
    for (const Yaml& entry : entries) {
      for (const char* key : {"from", "with"}) {
        if (const Yaml* name = entry.find(key)) {
          wanted_.insert(name->text());
        }
      }
    }
    for (const Yaml& entry : entries) {
      add_entry(entry);
    }
    add_outputs();
    weights_.refuse_unused(file_);
    const Yaml* density = file_.find("activation_density");
    cnn_.input_density = density != nullptr ? density->real(0, 1) : 1;

    Workload workload;
    workload.cnn = std::move(cnn_);
    if (const auto& checkpoint = weights_.checkpoint()) {
      workload.files.push_back(checkpoint->path());
    }
    return workload;
  }

 private:
  void add_input(const Yaml& sizes, const std::string& name) {
    Shape shape;
    for (const Yaml& size : sizes.children) {
      shape.push_back(static_cast<std::size_t>(at_place(size.where, [&] {
        return parse_integer("an input's size", size.scalar, 1, most_matrix_side);
      })));
    }
    if (sizes.kind != Yaml::Kind::list || shape.empty() || shape.size() > 3) {
      sizes.fail("input must be [channels, height, width], [channels, length] or [features]");
    }
    const MapShape map{shape[0], shape.size() == 3 ? shape[1] : 1,
                       shape.size() > 1 ? shape.back() : 1};
    last_ = {at_place(sizes.where, [&] { return cnn_.append_map(map); }), shape.size() - 1};
    cnn_.inputs.push_back({name, last_.map, shape});
    give_name(sizes, name);
  }

  void give_name(const Yaml& place, const std::string& name) {
    if (!named_.emplace(name, last_).second) {
      place.fail(fmt::format("two layers or inputs are named '{}'", name));
    }
    names_.push_back(name);
  }

  [[nodiscard]] ListedMap earlier(const Yaml& name) const {
    const auto found = named_.find(name.text());
    if (found == named_.end()) {
      name.fail(fmt::format("no earlier layer is named '{}'; the nearest is '{}'", name.text(),
                            nearest(name.text(), names_)));
    }
    return found->second;
  }

  void add_entry(const Yaml& entry) {
    std::vector<std::string> types;
    for (const auto& type : cnn_layer_types()) {
      types.push_back(type.first);
    }
    auto [type, keys] = cnn_layer_types()[entry.at("type").choice(types)];
    keys.insert(keys.end(), {"type", "name", "input", "from", "activation"});
    entry.expect_keys(keys);

    CnnLayer layer;
    const Yaml* name = entry.find("name");
    layer.name = name != nullptr && !name->text().empty()
                     ? name->text()
                     : fmt::format("{}{}", type, &entry - file_.at("layers").list().data() + 1);
    choose_input(entry, layer.name);
    layer.inputs = {last_.map};
    if (const Yaml* function = type == "activation" ? &entry.at(type) : entry.find("activation")) {
      layer.function = read_function(*function);
    }
    const std::string label = layer.name;
    if (!join_previous(entry, type, layer)) {
      const MapShape output = configure(entry, type, layer);
      last_.map =
          at_place(entry.where, [&] { return cnn_.append_layer(std::move(layer), output); });
    }
    give_name(entry, label);
  }

  void choose_input(const Yaml& entry, const std::string& name) {
    const Yaml* from = entry.find("from");
    if (const Yaml* shape = entry.find("input")) {
      if (from != nullptr) {
        entry.fail("a layer has either an input of its own or a `from`, not both");
      }
      add_input(*shape, name + ".input");
    } else if (names_.empty()) {
      entry.fail("a CNN needs the shape of its input, as in `input: [3, 224, 224]`");
    } else if (from != nullptr) {
      last_ = earlier(*from);
    }
  }

  /// A batch normalisation or an activation becomes part of the layer before, unless another layer
  /// wants what lies between them.
  bool join_previous(const Yaml& entry, const std::string& type, const CnnLayer& layer) {
    if (cnn_.layers.empty() || cnn_.layers.back().output != last_.map ||
        cnn_.layers.back().function != Function::identity() || wanted_.contains(names_.back())) {
      return false;
    }
    CnnLayer& previous = cnn_.layers.back();
    if (type == "batch_norm" && previous.kind == CnnLayer::Kind::convolution) {
      weights_.fold(entry, layer.name, cnn_.maps[last_.map].channels, previous);
    } else if (type != "activation") {
      return false;
    }
    previous.function = layer.function;
    return true;
  }

  /// Returns the shape of the layer's output.
  MapShape configure(const Yaml& entry, const std::string& type, CnnLayer& layer) {
    using enum CnnLayer::Kind;
    const MapShape input = cnn_.maps[last_.map];
    if (type == "conv" || type == "fc") {
      return configure_filters(entry, type == "fc", input, layer);
    }
    if (type.ends_with("pool")) {
      layer.kind = type.ends_with("max_pool") ? max_pool : average_pool;
      if (type.starts_with("global")) {
        return cover(input, layer);
      }
      const Yaml* counted = entry.find("count_include_pad");
      layer.count_padding = layer.kind == average_pool && (counted == nullptr || counted->flag());
      return read_windows(entry, input, spatial_axes(entry), {}, layer);
    }
    if (type == "batch_norm") {  // with nothing to fold into, a filter of one weight for each map
      layer.groups = input.channels;
      layer.weights = std::make_shared<std::vector<float>>(input.channels, 1.0F);
      weights_.fold(entry, layer.name, input.channels, layer);
    } else if (type == "add") {
      const ListedMap other = earlier(entry.at("with"));
      if (cnn_.maps[other.map] != input) {
        entry.fail(fmt::format("{} adds maps of shapes {} and {}", layer.name,
                               shape_text(shape_of(last_)), shape_text(shape_of(other))));
      }
      layer.kind = add;
      layer.inputs.push_back(other.map);
    } else {
      layer.kind = activate;
    }
    return input;
  }

  MapShape configure_filters(const Yaml& entry, bool connected, const MapShape& input,
                             CnnLayer& layer) {
    const std::size_t inputs = connected ? input.size() : input.channels;
    if (const std::size_t said = count(entry, "inputs", inputs); said != inputs) {
      entry.fail(fmt::format("{} takes {} inputs, but is given {}", layer.name, said, inputs));
    }
    const Shape trained =
        weights_.filter_shape(entry, layer.name, connected ? 2 : 2 + spatial_axes(entry));
    const Yaml* groups = entry.find("groups");
    const bool depthwise = groups != nullptr && lower_case(groups->text()) == "depthwise";
    layer.groups = depthwise ? inputs : count(entry, "groups", 1);
    const std::size_t implied = trained.empty() ? (depthwise ? inputs : 0) : trained[0];
    const std::size_t outputs = count(entry, "outputs", implied);
    if (inputs % layer.groups != 0 || outputs % layer.groups != 0) {
      entry.fail(fmt::format("{} groups do not divide {} input and {} output maps", layer.groups,
                             inputs, outputs));
    }

    Shape filters = {outputs, inputs / layer.groups};
    MapShape output;
    if (connected) {
      output = cover(input, layer);
      last_.axes = 0;
    } else {
      const Shape kernel = trained.empty() ? Shape() : Shape(trained.begin() + 2, trained.end());
      output = read_windows(entry, input, last_.axes, kernel, layer);
      filters.insert(filters.end(), kernel.begin(), kernel.end());
    }
    output.channels = outputs;
    weights_.fill(entry, filters, layer);
    if (const Yaml* module = entry.find("batch_norm")) {
      weights_.fold(entry, module->text(), outputs, layer);
    } else if (entry.find("eps") != nullptr) {
      entry.fail("eps belongs to a batch_norm, and this layer has none");
    }
    if (const Yaml* density = entry.find("density")) {
      layer.density = density->real(0, 1);
    }
    return output;
  }

  /// The key is required if `otherwise` is 0.
  static std::size_t count(const Yaml& entry, std::string_view key, std::size_t otherwise) {
    return otherwise > 0 && entry.find(key) == nullptr
               ? otherwise
               : static_cast<std::size_t>(entry.at(key).integer(1, most_matrix_side));
  }

  /// One window over the whole input.
  static MapShape cover(const MapShape& input, CnnLayer& layer) {
    layer.rows.kernel = input.height;
    layer.columns.kernel = input.width;
    return {input.channels};
  }

  [[nodiscard]] std::size_t spatial_axes(const Yaml& entry) const {
    if (last_.axes == 0) {
      entry.fail("this layer slides a window, but its input is a flat vector");
    }
    return last_.axes;
  }

  [[nodiscard]] Shape shape_of(const ListedMap& listed) const {
    const MapShape& map = cnn_.maps[listed.map];
    Shape shape = {map.channels, map.height, map.width};
    shape.erase(shape.begin() + 1, shape.end() - static_cast<std::ptrdiff_t>(listed.axes));
    return shape;
  }

  /// What no layer reads is an output.
  void add_outputs() {
    std::set<std::size_t> settled;
    for (const CnnLayer& layer : cnn_.layers) {
      settled.insert(layer.inputs.begin(), layer.inputs.end());
    }
    if (!settled.contains(0)) {
      file_.at("input").fail("no layer reads this input");
    }
    for (auto name = names_.rbegin(); name != names_.rend(); ++name) {
      if (const ListedMap& listed = named_.at(*name); settled.insert(listed.map).second) {
        cnn_.outputs.insert(cnn_.outputs.begin(), {*name, listed.map, shape_of(listed)});
      }
    }
    if (cnn_.outputs.size() == 1) {
      cnn_.outputs[0].name = "output";
    }
  }

  const Yaml& file_;
  CnnWeights weights_;
  Cnn cnn_;
  ListedMap last_;
  std::map<std::string, ListedMap> named_;
  std::vector<std::string> names_;  ///< in order
  std::set<std::string> wanted_;    ///< by a `from` or a `with`
};

}  // namespace

bool is_cnn_list(const Yaml& file) {
  const Yaml* layers = file.find("layers");
  return file.find("input") != nullptr ||
         (layers != nullptr && std::ranges::any_of(layers->list(), [](const Yaml& entry) {
            const std::string type = lower_case(entry.at("type").text());
            return entry.find("input") != nullptr || type.starts_with("conv") ||
                   type.find("pool") != std::string::npos;
          }));
}

Workload read_cnn_list(const Yaml& file, const Path& folder, unsigned seed) {
  file.expect_keys({"name", "weights", "input", "layers", "activation_density"});
  return CnnListReader(file, folder, seed).read();
}

}  // namespace esesim
