#pragma once

#include "support/files.hpp"

/// The record of every file that a command has read, which keeps its outputs from replacing one.
/// `open_input` adds to it, so it covers any reader, however the file was reached: a design's base,
/// a model's external data, or a workload that only a forked job opens.
namespace esesim {

/// Records a regular file by its device and inode, so under all its names. Ignores anything else.
void note_file_read(const Path& path);

/// Refuses if the command has read the file that `output` names.
void refuse_to_replace_input(const Path& output);
bool was_read(const Path& path);

/// Call before a fork, so that the parent learns what its children read.
void share_files_read();

/// While one of these lives, reading is not recorded. It is for looking at a command's own earlier
/// outputs, which it may replace.
class ReadingOwnOutput {
 public:
  ReadingOwnOutput();
  ReadingOwnOutput(const ReadingOwnOutput&) = delete;
  ReadingOwnOutput& operator=(const ReadingOwnOutput&) = delete;
  ~ReadingOwnOutput();
};

}  // namespace esesim
