// A vector that allocates nothing while it is short.
#pragma once

// g++ takes the move of one to read past its inline storage, on a path that never runs.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

namespace tally::advisor {

template <class T, std::size_t Inline = 4>
using short_list = boost::container::small_vector<T, Inline>;

}  // namespace tally::advisor
