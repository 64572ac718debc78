#pragma once

#include "support/files.hpp"

/// Locks that tell a live command's files from a killed one's. They are POSIX record locks, so they
/// hold across NFS, do not pass to forked jobs, and end with the process however it ends. They also
/// end when the process closes any descriptor of the file.
namespace esesim {

/// Locks a file that is open for writing. False if another process holds it. A file system without
/// locks grants them all.
bool try_lock(int descriptor);

/// Removes the temporary files and folders, named `.esesim-PID` or `.esesim-PID-HEX`, that killed
/// commands left in `folder`.
void remove_abandoned_files(const Path& folder);

}  // namespace esesim
