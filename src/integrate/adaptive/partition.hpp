// A line cut into pieces, and what they say together.
#pragma once

#include "integrate/adaptive/piece.hpp"
#include "integrate/adaptive/singular_end.hpp"

namespace tally::detail {

inline constexpr std::size_t most_pieces = 20'000;

// The first pieces are `parts` for each section: the finite one, and each infinite tail. A tail's
// double in length, so that they see features on any scale.
std::vector<piece> first_pieces(axis_limits limits, int parts);

// One value's integral, from all the pieces.
struct survey {
  double value = 0;
  double magnitude = 0;
  double lasting_error = 0;
  double removable_error = 0;
  std::vector<double> removable;  // by halving each piece
  std::size_t worst = 0;          // the piece with the largest error
};

class partition {
 public:
  // The pieces are measured, and in the order of x.
  explicit partition(const problem& p, std::vector<piece> pieces = {})
      : p_(&p), pieces_(std::move(pieces)) {}

  [[nodiscard]] const std::vector<piece>& pieces() const { return pieces_; }
  [[nodiscard]] survey survey_of(std::size_t v) const;
  // An x to name for piece k.
  [[nodiscard]] double place_of(std::size_t k) const;
  // Puts two measured halves in the place of each chosen piece. Both lists rise.
  void replace(const std::vector<std::size_t>& chosen, std::vector<piece>& halves);

  void transfer(archive& file);

 private:
  // The piece at an end, before one of its halvings.
  struct halved_end {
    double length = 0;
    std::vector<double> values;

    void transfer(archive& file) { file(length, values); }
  };

  [[nodiscard]] std::size_t from_end(std::size_t end, std::size_t k) const;
  [[nodiscard]] bool can_halve(std::size_t k) const;
  [[nodiscard]] double error_of(std::size_t k, std::size_t v) const;
  [[nodiscard]] std::optional<end_estimate> extrapolate(std::size_t end, std::size_t v) const;

  const problem* p_;
  std::vector<piece> pieces_;
  std::vector<halved_end> ends_[2];
};

}  // namespace tally::detail
