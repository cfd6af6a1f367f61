// One long sum across a team. Few of its limbs are in use, as a rule, and only those travel.
#include <algorithm>
#include <tally/reduce/across.hpp>

namespace tally::detail {
namespace {

// The limbs from `first` on follow it, up to the last that is not zero.
template <class T>
struct sum_header {
  std::int64_t first;
  std::int64_t counters[long_sum<T>::word_count - long_sum<T>::limb_count];
};

template <class T>
void pack(const long_sum<T>& sum, byte_string& message) {
  const auto is_used = [](std::int64_t limb) { return limb != 0; };
  const std::int64_t* const counters = sum.word + sum.limb_count;
  const std::int64_t* const first = std::find_if(sum.word, counters, is_used);
  const std::int64_t* const last =
      std::find_if(std::reverse_iterator(counters), std::reverse_iterator(first), is_used).base();
  sum_header<T> header{first - sum.word, {}};
  std::copy(counters, std::end(sum.word), header.counters);
  message.clear();
  append(message, bytes_of(header));
  append(message, std::as_bytes(std::span(first, last)));
}

template <class T>
long_sum<T> unpack(byte_view message) {
  sum_header<T> header{};
  std::memcpy(&header, message.data(), sizeof(header));
  const byte_view limbs = message.subspan(sizeof(header));
  long_sum<T> sum{};
  std::memcpy(sum.word + header.first, limbs.data(), limbs.size());
  std::ranges::copy(header.counters, sum.word + sum.limb_count);
  return sum;
}

}  // namespace

template <class T>
void merge_long_sum(collective& call, long_sum<T>& sum) {
  byte_string message;
  message.reserve(256);  // one allocation, for terms within some 600 binades
  pack(sum, message);
  call.merge_bytes(message, [](byte_string& total, byte_view part) {
    long_sum<T> both = unpack<T>(total);
    both.merge(unpack<T>(part));
    pack(both, total);
  });
  sum = unpack<T>(message);
}

template void merge_long_sum(collective&, long_sum<float>&);
template void merge_long_sum(collective&, long_sum<double>&);
template void merge_long_sum(collective&, long_sum<std::int64_t>&);
template void merge_long_sum(collective&, long_sum<std::uint64_t>&);

}  // namespace tally::detail
