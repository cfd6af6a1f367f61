#include "integrate/adaptive/piece.hpp"

#include <array>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <cmath>
#include <numeric>

namespace tally::detail {
namespace {

using node_values = std::array<double, kronrod_nodes>;

// Over [-1, 1], in rising order.
struct kronrod_rule {
  node_values nodes{};
  node_values weights{};
  // These give the parts of the four highest degrees in the polynomial through the nodes. The last
  // is the Kronrod rule less the Gauss rule, and the others have its scale.
  std::array<node_values, 4> null_rules{};
  node_values to_end{};  // Lagrange's weights for the value at 1

  kronrod_rule() {
    using kronrod = boost::math::quadrature::gauss_kronrod<double, kronrod_nodes>;
    using gauss = boost::math::quadrature::gauss<double, kronrod_nodes / 2>;
    constexpr std::size_t centre = kronrod_nodes / 2;
    for (std::size_t k = 0; k < kronrod_nodes; ++k) {
      const std::size_t out = k < centre ? centre - k : k - centre;
      nodes[k] = k < centre ? -kronrod::abscissa()[out] : kronrod::abscissa()[out];
      weights[k] = kronrod::weights()[out];
      null_rules[3][k] = weights[k] - (out % 2 == 1 ? gauss::weights()[out / 2] : 0);
    }
    add_null_rules();
    for (std::size_t k = 0; k < kronrod_nodes; ++k) {
      to_end[k] = 1;
      for (std::size_t j = 0; j < kronrod_nodes; ++j) {
        if (j != k) to_end[k] *= (1 - nodes[j]) / (nodes[k] - nodes[j]);
      }
    }
  }

  // From the polynomials that are orthonormal on the nodes, by their three-term recurrence.
  void add_null_rules() {
    double scale = 0;
    for (std::size_t k = 0; k < kronrod_nodes; ++k)
      scale += null_rules[3][k] * null_rules[3][k] / weights[k];
    node_values earlier{};
    node_values current;
    current.fill(std::sqrt(0.5));
    double norm = 0;
    for (std::size_t degree = 1; degree + 1 < kronrod_nodes; ++degree) {
      double square = 0;
      for (std::size_t k = 0; k < kronrod_nodes; ++k) {
        earlier[k] = nodes[k] * current[k] - norm * earlier[k];
        square += weights[k] * earlier[k] * earlier[k];
      }
      norm = std::sqrt(square);
      std::swap(earlier, current);
      for (std::size_t k = 0; k < kronrod_nodes; ++k) {
        current[k] /= norm;
        if (degree + 4 >= kronrod_nodes)
          null_rules[degree + 4 - kronrod_nodes][k] = std::sqrt(scale) * weights[k] * current[k];
      }
    }
  }
};

const kronrod_rule& rule() {
  static const kronrod_rule only;
  return only;
}

double node_of(const piece& where, std::size_t k) {
  return fused((where.end - where.start) / 2, rule().nodes[k], where.middle());
}

double half_length(const piece& where) {
  return (where.end - where.start) / 2 * (where.stretch == 0 ? 1 : where.stretch);
}

piece_figure figure_of(const piece& where, const node_values& y) {
  const kronrod_rule& r = rule();
  piece_figure figure;
  double variation = 0;
  for (std::size_t k = 0; k < kronrod_nodes; ++k) {
    figure.value = fused(r.weights[k], y[k], figure.value);
    figure.magnitude += r.weights[k] * std::abs(y[k]);
    figure.at_start += r.to_end[kronrod_nodes - 1 - k] * y[k];
    figure.at_end += r.to_end[k] * y[k];
    if (k > 0) variation += std::abs(y[k] - y[k - 1]);
  }
  double deviation = 0;
  for (std::size_t k = 0; k < kronrod_nodes; ++k) {
    deviation += r.weights[k] * std::abs(y[k] - figure.value / 2);
  }
  // Two degrees together, since either alone is now and then zero by chance.
  const auto part = [&](std::size_t first) {
    const auto apply = [&](const node_values& null) {
      return std::inner_product(y.begin(), y.end(), null.begin(), 0.0);
    };
    return root_of_squares(apply(r.null_rules[first]), apply(r.null_rules[first + 1]));
  };
  const double highest = part(2);
  // QUADPACK's estimate (Piessens and others, 1983): wary of a rough piece, and trusting the
  // higher order on a smooth one. Parts that fall slowly show a small kink on a large slope.
  const double roughness = deviation > 0 ? std::min(200 * highest / deviation, 1.0) : 0;
  const bool falls_slowly = 4 * highest > part(0) && highest > 0x1p-42 * figure.magnitude;
  const double half = half_length(where);
  figure.error =
      std::max(deviation * roughness * std::sqrt(roughness), falls_slowly ? 4 * highest : 0) * half;
  figure.value *= half;
  figure.magnitude *= half;
  // The values are rounded, and so are the nodes' places.
  const double furthest = std::max(std::abs(where.start), std::abs(where.end));
  figure.rounding = 0x1p-50 * figure.magnitude +
                    0x1p-53 * furthest * variation * (where.stretch == 0 ? 1 : where.stretch);
  return figure;
}

// `results` is [node][value].
void fill_figures(const problem& p, piece& where, std::span<const double> points,
                  std::span<const double> results) {
  const auto fail_at = [&](std::size_t k) {
    p.throw_not_finite(points.subspan(k, 1), results.subspan(k * p.values, p.values));
  };
  std::vector<node_values> heights(p.values);
  double pole = NAN;
  for (std::size_t k = 0; k < kronrod_nodes; ++k) {
    const double t = where.stretch == 0 ? 1 : node_of(where, k);
    for (std::size_t v = 0; v < p.values; ++v) {
      const double y = results[k * p.values + v];
      if (std::isinf(y) && std::isnan(pole)) pole = points[k];
      heights[v][k] = std::isinf(y) && pole == points[k] ? 0 : y / t / t;
      if (!std::isfinite(heights[v][k])) fail_at(k);
    }
  }
  for (const node_values& y : heights) {
    const piece_figure& figure = where.figures.emplace_back(figure_of(where, y));
    if (!std::isfinite(figure.error + figure.magnitude + figure.rounding))
      fail_at(kronrod_nodes / 2);
  }
}

}  // namespace

double piece::blind_length() const { return (1 - rule().nodes.back()) * half_length(*this); }

void measure(const problem& p, engine& sampling, std::vector<piece>& pieces) {
  // In a very narrow box a node could round to a limit.
  const auto [lower, upper] = p.limits[0];
  const double least = std::nextafter(lower, upper);
  const double most = std::max(std::nextafter(upper, lower), least);
  std::vector<double> points;
  for (const piece& where : pieces) {
    for (std::size_t k = 0; k < kronrod_nodes; ++k) {
      points.push_back(std::clamp(where.x_at(node_of(where, k)), least, most));
    }
  }
  const std::vector<double> all = sampling.evaluate(points);
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    const std::size_t results = kronrod_nodes * p.values;
    fill_figures(p, pieces[k], std::span(points).subspan(k * kronrod_nodes, kronrod_nodes),
                 std::span(all).subspan(k * results, results));
  }
}

}  // namespace tally::detail
