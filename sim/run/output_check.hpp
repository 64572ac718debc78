#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <thread>

#include "compile/compiled_values.hpp"
#include "graph/difference.hpp"
#include "netlist/board_result.hpp"
#include "run/output_record.hpp"

namespace esesim {

/// A trained model with more error than this is taken to have lost its answers.
inline constexpr double max_error_percent = 5;
/// With labels, it has lost them if its accuracy falls by more points than this.
inline constexpr double max_accuracy_loss = 1;

struct Job;

/// The share of the labels that a run gets right.
struct Accuracy {
  double percent = 0;
  double float_percent = 0;  ///< that of the float model as it was loaded
};

/// How a run's outputs compare with the references.
struct Check {
  std::optional<bool> bit_exact;  ///< It is empty if no hardware was simulated.
  Difference error;               ///< against the float model with the same pruning
  Difference unpruned_error;      ///< against the float model as it was loaded
  std::optional<Accuracy> accuracy;
  std::uint64_t saturations = 0;
  std::uint64_t input_saturations = 0;  ///< those among them that were in the inputs
  std::string output_hash;
  std::optional<std::string> warning;  ///< It is there if the model has lost its answers.
  std::string cause;                   ///< The part of a warning that says where they were lost.
};

/// The warning for a check that has its `cause`, if the model has lost its answers.
std::optional<std::string> warning_of(const Check& check);

/// The design's keys that would shrink each kind of loss.
struct PrecisionKeys {
  std::string weights;
  std::string rounding;
  std::string table;
};

/// Holds a run's outputs to both references, and to the job's labels. The references need nothing
/// from the hardware, so they run on a thread of their own while that is simulated. If nothing is
/// simulated, or no thread can be started, they run in `finish`.
class OutputCheck {
 public:
  /// Starts the references. Until `finish` returns, no one else may use the matrices of `compiled`.
  /// `arrays`, unless it is null, gets the outputs as the user's arrays.
  OutputCheck(CompiledValues& compiled, const Job& job, Arrays* arrays);

  /// Where the hardware's outputs must go.
  OutputRecord& hardware() { return hardware_; }
  /// `observers`, and one more that ends the simulation as soon as the references have failed.
  Observers watching(Observers observers);
  /// Waits for the references, throws what they threw, and hands the outputs on. If the job is
  /// `values_only`, no hardware ran, and the outputs are those that it would give: its reference's.
  Check finish(const PrecisionKeys& keys);

 private:
  /// Where the outputs go on to: the user's arrays, the next stage, or nowhere.
  OutputSink sink();

  CompiledValues& compiled_;
  const Job& job_;
  Arrays* arrays_;
  SequenceValues<float> outputs_;  ///< for `arrays_`
  OutputRecord hardware_;
  OutputRecord expected_;
  std::packaged_task<Check(std::stop_token)> references_;
  std::shared_future<Check> result_ = references_.get_future().share();
  std::jthread thread_;  ///< It is last, so that a failed run stops it first.
};

}  // namespace esesim
