// Kaldi's nnet1 models: a chain of components, each with its outputs, inputs, options and weights.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/kaldi/kaldi_stream.hpp"
#include "workload/readers.hpp"

namespace esesim {
namespace {

class Nnet1Reader {
 public:
  explicit Nnet1Reader(KaldiStream& stream) : stream_(stream) {}

  Workload read() {
    // As in Kaldi, the tokens around the model may be left out, and so may those between
    // components.
    const bool enclosed = skip("<nnet>");
    while (!skip("</nnet>") && (enclosed || !stream_.at_end())) {
      const std::string token = stream_.take_token();
      at_place(fmt::format("component {}, {}", ++number_, token), [&] { add_component(token); });
      skip("<!endofcomponent>");
    }
    if (builder_.graph.layers.empty()) {
      refuse("there are no layers for the accelerator");
    }
    builder_.add_output("output", value_, {value_.size()});
    if (pending_softmax_) {
      builder_.interface.outputs[0].softmax =
          std::make_shared<HostSoftmax>(HostSoftmax{"the final softmax", {{value_.size()}}, 0, 1});
    }
    return builder_.finish();
  }

 private:
  using Adder = void (*)(Nnet1Reader&);

  static Adder adder_of(const std::string& token) {
    static const std::map<std::string, Adder> adders = {
        {"<affinetransform>", [](Nnet1Reader& self) { self.add_product(true); }},
        {"<lineartransform>", [](Nnet1Reader& self) { self.add_product(false); }},
        {"<lstmprojected>", [](Nnet1Reader& self) { self.add_lstm(1); }},
        {"<lstmprojectedstreams>", [](Nnet1Reader& self) { self.add_lstm(1); }},
        {"<blstmprojected>", [](Nnet1Reader& self) { self.add_lstm(2); }},
        {"<blstmprojectedstreams>", [](Nnet1Reader& self) { self.add_lstm(2); }},
        {"<recurrentcomponent>", [](Nnet1Reader& self) { self.add_rnn(); }},
        {"<sigmoid>", [](Nnet1Reader& self) { self.add_function(Function::sigmoid()); }},
        {"<tanh>", [](Nnet1Reader& self) { self.add_function(Function::tanh()); }},
        {"<addshift>", [](Nnet1Reader& self) { self.add_affine(&Affine::shift); }},
        {"<rescale>", [](Nnet1Reader& self) { self.add_affine(&Affine::scale); }},
        {"<splice>", [](Nnet1Reader& self) { self.add_splice(); }},
        {"<softmax>", [](Nnet1Reader& self) { self.pending_softmax_ = self.number_; }},
        {"<dropout>", [](Nnet1Reader&) {}},  // it acts only in training
    };
    const std::string name = lower_case(token);
    if (name == "<nnet3>" || name == "<transitionmodel>") {
      refuse("this is one of Kaldi's nnet2, nnet3 or GMM models, but only nnet1 is read");
    }
    if (!adders.contains(name)) {
      refuse("this component is not supported");
    }
    return adders.at(name);
  }

  bool skip(std::string_view token) {
    return lower_case(stream_.peek_token()) == token && !stream_.take_token().empty();
  }

  void add_component(const std::string& token) {
    constexpr std::size_t max_components = 1024;
    const Adder add = adder_of(token);
    if (pending_softmax_) {
      add_on_host(row_operator(softmax_of_row(false), value_.size(), value_.size(), false),
                  value_.size(),
                  fmt::format("component {}, <Softmax>", *std::exchange(pending_softmax_, {})));
    }
    if (number_ > max_components) {
      refuse("the model is past the limit of {} components", with_commas(max_components));
    }
    outputs_ = stream_.size("its number of outputs");
    const std::size_t inputs = stream_.size("its number of inputs");
    if (number_ == 1) {
      value_ = builder_.add_input({"input", {inputs}, true}, {inputs});
    }
    if (inputs != value_.size()) {
      refuse("it takes {} inputs, but the component before gives {}", inputs, value_.size());
    }
    read_options();
    add(*this);
    if (value_.size() != outputs_) {
      refuse("it has {} outputs, but must have {}", outputs_, value_.size());
    }
  }

  /// Only <CellDim> and <CellClip> matter here; the other options steer training.
  void read_options() {
    constexpr float default_cell_clip = 50;
    static const std::vector<std::string> options = split(
        "<celldim> <cellclip> <learnratecoef> <biaslearnratecoef> <maxnorm> <diffclip> "
        "<celldiffclip> <gradclip> <clipgradient> <dropoutrate> <dropoutretention>",
        ' ');
    cells_ = 0;
    cell_clip_ = default_cell_clip;
    while (std::ranges::count(options, lower_case(stream_.peek_token())) > 0) {
      const std::string token = stream_.take_token();
      if (lower_case(token) == "<celldim>") {
        cells_ = stream_.size(token);
      } else if (const float number = stream_.real(token); lower_case(token) == "<cellclip>") {
        cell_clip_ = number;
      }
    }
  }

  [[nodiscard]] std::string name_for(std::string_view type) const {
    return fmt::format("{}{}", type, number_);
  }

  View add_node(Node node, const std::string& name, const std::string& type) {
    node.inputs = {value_};
    node.origin = fmt::format("component {}", number_);
    node.layer = builder_.graph.add_layer({name, type, node.cell != nullptr});
    return builder_.graph.add(std::move(node), {name});
  }

  /// A tensor of `parts` stacked matrices, under Kaldi's name for it.
  std::vector<Matrix> matrices(const std::string& layer, const char* tensor, std::size_t parts,
                               std::size_t rows, std::size_t columns) {
    const std::vector<float> values = stream_.array(tensor, parts * rows, columns);
    std::vector<Matrix> stacked;
    for (std::size_t first = 0; first < parts * rows; first += rows) {
      const auto weights = std::make_shared<SparseMatrix>(columns);
      for (std::size_t row = first; row < first + rows; ++row) {
        weights->add_dense_row(std::span(values).subspan(row * columns, columns));
      }
      stacked.push_back({.name = layer,
                         .rows = rows,
                         .columns = columns,
                         .weights = weights,
                         .origin = {layer + "." + tensor, first}});
    }
    return stacked;
  }

  std::vector<float> numbers(const char* what, std::size_t size) {
    return stream_.array(what, std::nullopt, size);
  }

  void add_product(bool has_bias) {
    const std::string name = name_for("fc");
    Node node{.op = Op::product,
              .matrix = builder_.graph.add_matrix(
                  matrices(name, "linearity", 1, outputs_, value_.size())[0])};
    node.affine.shift = has_bias ? numbers("bias", outputs_) : std::vector<float>();
    value_ = add_node(std::move(node), name, "fc");
  }

  /// It joins the product before it, as a layer list's `activation` does.
  void add_function(const Function& function) {
    Node& last = builder_.graph.nodes.back();
    if (last.op == Op::product && last.function == Function::identity()) {
      last.function = function;
      return;
    }
    value_ =
        add_node({.op = Op::activate, .function = function}, name_for("activation"), "activation");
  }

  void add_affine(std::vector<float> Affine::*list) {
    Node node{.op = Op::affine};
    node.affine.*list = numbers("values", value_.size());
    value_ = add_node(std::move(node), name_for("vector"), "vector");
  }

  void add_on_host(HostOperator host, std::size_t size, const std::string& origin) {
    value_ = builder_.graph.add({.op = Op::host,
                                 .inputs = {value_},
                                 .host = std::make_shared<HostOperator>(std::move(host)),
                                 .origin = origin},
                                {origin, {size}, true});
  }

  /// Each frame gets those at some offsets from it, end to end. The first and the last frame stand
  /// in for any beyond them.
  void add_splice() {
    const std::size_t size = value_.size();
    const std::vector<std::int64_t> offsets =
        stream_.integers("its frame offsets", outputs_ / size);
    const auto splice = [=](const HostOperator::Operands& operands) {
      const auto frames = static_cast<std::int64_t>(operands[0].size() / size);
      std::vector<float> spliced;
      for (std::int64_t frame = 0; frame < frames; ++frame) {
        for (const std::int64_t offset : offsets) {
          const auto source =
              static_cast<std::size_t>(std::clamp<std::int64_t>(frame + offset, 0, frames - 1));
          std::copy_n(&operands[0][source * size], size, std::back_inserter(spliced));
        }
      }
      return spliced;
    };
    std::size_t reach = 0;
    for (const std::int64_t offset : offsets) {
      reach = std::max(reach, static_cast<std::size_t>(std::abs(offset)));
    }
    add_on_host({.compute = splice, .over_time = true, .reach = reach}, offsets.size() * size,
                fmt::format("component {}, <Splice>", number_));
  }

  /// Kaldi stacks the gates as g, i, f, o.
  Cell read_lstm(const std::string& name, std::size_t outputs) {
    const auto input = matrices(name, "w_gifo_x", 4, cells_, value_.size());
    const auto recurrent = matrices(name, "w_gifo_r", 4, cells_, outputs);
    const std::vector<float> bias = numbers("bias", 4 * cells_);
    Cell cell;
    for (const std::size_t place : {1U, 2U, 0U, 3U}) {
      const auto own_bias = std::span(bias).subspan(place * cells_, cells_);
      const std::string label = fmt::format("{}.W{}", name, cell.gate_letters()[cell.gates.size()]);
      cell.gates.push_back({input[place], recurrent[place], {own_bias.begin(), own_bias.end()}});
      Cell::Gate& gate = cell.gates.back();
      gate.input.name = label + "x";
      gate.recurrent.name = label + "r";
      gate.peephole = place > 0 ? numbers("peephole", cells_) : std::vector<float>();
    }
    Matrix projection = matrices(name, "w_r_m", 1, outputs, cells_)[0];
    projection.name = name + ".Wym";
    cell.projection = std::move(projection);
    cell.memory_function =
        cell_clip_ > 0 ? Function::clip(-cell_clip_, cell_clip_) : Function::identity();
    return cell;
  }

  void add_lstm(std::size_t directions) {
    if (cells_ == 0 || outputs_ % directions != 0) {
      refuse("it needs a <CellDim>, and as many outputs in each direction");
    }
    Views both;
    for (std::size_t direction = 0; direction < directions; ++direction) {
      const std::string name = name_for("lstm") + (direction == 1 ? "_reverse" : "");
      const auto cell = std::make_shared<Cell>(read_lstm(name, outputs_ / directions));
      both.append(
          add_node({.op = Op::cell, .cell = cell, .backward = direction == 1}, name, "lstm"));
    }
    value_ = both;
  }

  void add_rnn() {
    const std::string name = name_for("rnn");
    Cell::Gate gate{matrices(name, "w_forward", 1, outputs_, value_.size())[0],
                    matrices(name, "w_recurrent", 1, outputs_, outputs_)[0],
                    numbers("bias", outputs_)};
    gate.input.name = name + ".Whx";
    gate.recurrent.name = name + ".Whr";
    const auto cell = std::make_shared<Cell>(Cell{Cell::Type::rnn, {gate}, std::nullopt});
    value_ = add_node({.op = Op::cell, .cell = cell}, name, "rnn");
  }

  KaldiStream& stream_;
  WorkloadBuilder builder_;
  Views value_;  ///< what the components so far give
  /// The number of the last component, if it is a softmax. One that ends the model needs no stage.
  std::optional<std::size_t> pending_softmax_;

  // These are of the component that is being read.
  std::size_t number_ = 0;  ///< from 1, as nnet-info counts
  std::size_t outputs_ = 0;
  std::size_t cells_ = 0;
  float cell_clip_ = 0;
};

}  // namespace

Workload read_kaldi_model(const Path& path) {
  KaldiStream stream(path);
  try {
    return Nnet1Reader(stream).read();
  } catch (const InputError& error) {
    refuse("{}: {}", stream.where(), error.what());
  }
}

}  // namespace esesim
