// Copies of the user's sources and headers, laid out so that each #include finds the copy.
#pragma once

#include <map>
#include <set>

#include "tune/recipe.hpp"

namespace tally::advisor {

// What takes the place of a file, by its real path.
using new_texts = std::map<std::filesystem::path, std::string_view>;

class source_tree {
 public:
  // Asks each of the compilers which headers it reads, since a target's macros can bring in more.
  source_tree(const recipe& program, const std::vector<toolchain>& compilers,
              const std::filesystem::path& scratch);

  // The recipe of the copy, for a shell in its folder.
  [[nodiscard]] recipe copied_recipe() const;

  // Makes `folder`, with the copy in its src/.
  void write(const std::filesystem::path& folder, const new_texts& texts) const;

  // One of these files that the copy's build would pass over for the original, or an empty path.
  [[nodiscard]] std::filesystem::path bypassed(const std::filesystem::path& folder,
                                               const new_texts& texts,
                                               const toolchain& tools) const;

 private:
  void add(const std::filesystem::path& spelling);
  [[nodiscard]] bool leads_to_files(const std::filesystem::path& folder) const;
  [[nodiscard]] std::filesystem::path in_copy(const std::filesystem::path& original) const;

  recipe program_;
  std::filesystem::path scratch_;
  // From each name under which a file is read, to its real path.
  std::map<std::filesystem::path, std::filesystem::path> files_;
  std::set<std::filesystem::path> folders_;  // that the names pass through
  std::filesystem::path root_;               // holds them all
};

}  // namespace tally::advisor
