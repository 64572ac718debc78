#pragma once

#include "report/waveform/waveform.hpp"

namespace esesim {

/// A dump and what GTKWave reads with it, all in one folder.
struct GtkwaveFiles {
  explicit GtkwaveFiles(const Path& vcd);

  Path dump;
  Path layout;
  Path filter;  ///< the names and colours of states
};

/// A save file that shows the main signals, then all of them in closed groups, zoomed to fit.
std::string gtkwave_layout(const WaveformContents& contents, const GtkwaveFiles& files);
std::string gtkwave_filter(const Probes& signals);

/// Whether there is a layout at `path` that came from elsewhere, as when it was saved in GTKWave.
bool is_users_layout(const Path& path);

}  // namespace esesim
