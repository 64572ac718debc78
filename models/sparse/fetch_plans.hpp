#pragma once

#include "memory/stream_buffer.hpp"
#include "sparse/params.hpp"
#include "sparse/program.hpp"

/// What the DMA fetches for each buffer. Every plan walks the program on its own, so fetching runs
/// ahead of the scheduler, across phases and steps, as far as that buffer's space allows.
namespace esesim::sparse {

StreamBuffer::Plan weight_plan(const Program& program, const Setup& setup);
StreamBuffer::Plan pointer_plan(const Program& program, const Setup& setup);
/// Fetches biases and peepholes. Like the input buffer, their buffer has two halves that fit any
/// one phase.
StreamBuffer::Plan constant_plan(const Program& program, const Setup& setup);
/// `writes_before` is the count of writes that the vector port completed in earlier runs.
StreamBuffer::Plan input_plan(const Program& program, const Setup& setup,
                              std::uint64_t writes_before);

}  // namespace esesim::sparse
