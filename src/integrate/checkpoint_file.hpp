// The file round a checkpoint's state: "tallyint", the version, the state as a string, and the
// CRC-64/XZ of all that.
#pragma once

#include <optional>
#include <string>

namespace tally::detail {

// The state, or nothing if there is no such file. Throws for any file that is not a whole
// checkpoint of a known version.
std::optional<std::string> read_checkpoint(const std::string& path);

// Replaces the file atomically, and waits until it is on the disk.
void write_checkpoint(const std::string& path, std::string state);

[[noreturn]] void refuse_checkpoint(const std::string& path, const std::string& because);

}  // namespace tally::detail
