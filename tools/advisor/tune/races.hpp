// Looks for data races with ThreadSanitizer, which Archer teaches about OpenMP.
#pragma once

#include "tune/recipe.hpp"
#include "tune/tuning.hpp"

namespace tally::advisor {

class race_checker {
 public:
  // It trusts the tools only if they find the race of a small trial.
  race_checker(const recipe& program, const std::filesystem::path& scratch);

  // Null if it cannot check.
  [[nodiscard]] const toolchain* tools() const { return obstacle_.empty() ? &tools_ : nullptr; }

  // Builds the version whose sources are in `folder`, and runs it for at most `seconds`. The report
  // of a race goes into the folder.
  [[nodiscard]] race_check check(target to, const recipe& program,
                                 const std::filesystem::path& folder, const std::string& arguments,
                                 double seconds) const;

 private:
  [[nodiscard]] process::outcome run(const std::string& command, double seconds) const;
  [[nodiscard]] race_check check_with(const toolchain& tools, const recipe& program,
                                      const std::filesystem::path& folder,
                                      const std::string& arguments, double seconds) const;

  std::filesystem::path scratch_;
  toolchain tools_;
  process::variables environment_;
  std::string obstacle_;
};

}  // namespace tally::advisor
