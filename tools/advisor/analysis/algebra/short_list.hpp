// A vector and a map that allocate nothing while they are short.
#pragma once

// g++ takes the move of one to read past its inline storage, on a path that never runs.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

namespace tally::advisor {

template <class T, std::size_t Inline = 4>
using short_list = boost::container::small_vector<T, Inline>;

template <class Key, class T, std::size_t Inline = 16>
using short_map =
    boost::container::flat_map<Key, T, std::less<Key>, short_list<std::pair<Key, T>, Inline>>;

}  // namespace tally::advisor
