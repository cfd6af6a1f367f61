#include "shmem/client.hpp"

namespace tally::detail::shmem {
namespace {

// A put up to this size is copied into its request, and needs no awaiting.
constexpr std::size_t most_copied = 16 << 10;
// These bound the memory of a sender that never waits, and of its target.
constexpr int most_unanswered = 512;
constexpr std::size_t most_flights = 2048;

byte_string message_for(const request& asked, std::size_t payload = 0) {
  byte_string message(sizeof(asked) + payload);
  std::memcpy(message.data(), &asked, sizeof(asked));
  return message;
}

// Calls `work(first, some)` for pieces of the elements, each of at most so many bytes.
template <class Work>
void in_pieces(elements all, std::size_t most_bytes, const Work& work) {
  const std::size_t most = std::max<std::size_t>(most_bytes / all.width, 1);
  for (std::size_t first = 0; first < all.count; first += most) {
    work(static_cast<std::ptrdiff_t>(first),
         elements{std::min(most, all.count - first), all.width});
  }
}

location moved(location at, std::ptrdiff_t bytes) { return at + static_cast<location>(bytes); }

}  // namespace

client::client(job& pes) : job_(&pes), unanswered_(static_cast<std::size_t>(pes.size())) {}

// Replies come in the order of the requests, so that is how their receives are posted.
void client::post(int pe, byte_string message, reply_to reply, byte_view bulk) {
  network& wire = *job_->wire();
  if (reply) flights_.push_back({pe, wire.start_receive(pe, channel::reply, *reply), {}});
  const transfer sent = wire.start_send(pe, channel::request, message);
  flights_.push_back({pe, sent, std::move(message)});
  if (!bulk.empty()) flights_.push_back({pe, wire.start_send(pe, channel::bulk, bulk), {}});
  int& unanswered = unanswered_[static_cast<std::size_t>(pe)];
  if (reply) {
    if (std::exchange(unanswered, 0) > 0) unflushed_.erase(pe);
  } else if (unanswered++ == 0) {
    unflushed_.insert(pe);
  }
}

void client::post_flush(int pe) {
  post(pe, message_for({request::kind::flush}), std::span<std::byte>(), {});
}

void client::retire_finished() {
  for (; !flights_.empty() && job_->wire()->finished(flights_.front().under_way); ++retired_) {
    flights_.pop_front();
  }
}

client::ticket client::send(const char* name, int pe, byte_string message, reply_to reply,
                            byte_view bulk) {
  std::unique_lock lock(mutex_);
  post(pe, std::move(message), reply, bulk);
  const ticket last = newest();
  if (unanswered_[static_cast<std::size_t>(pe)] == most_unanswered) post_flush(pe);
  const bool is_full = flights_.size() > most_flights;
  lock.unlock();
  if (is_full) await(name, last - (most_flights / 2));
  return last;
}

void client::await(const char* name, ticket last) {
  if (last == at_once) return;
  const call what{name};
  waiter wait(*job_, what, {});
  wait.stay_awake();
  for (ticket seen = 0;;) {
    std::unique_lock lock(mutex_);
    retire_finished();
    if (retired_ >= last) return;
    const int awaited = flights_.front().pe;
    if (std::exchange(seen, retired_) != seen) wait.progress();
    lock.unlock();
    wait.pause(awaited);
  }
}

void client::quiet(const char* name) {
  std::unique_lock lock(mutex_);
  while (!unflushed_.empty()) post_flush(*unflushed_.begin());
  const ticket last = flights_.empty() ? at_once : newest();
  lock.unlock();
  await(name, last);
}

client::ticket client::put(const char* name, place to, const std::byte* from, std::size_t bytes) {
  ticket last = at_once;
  if (bytes <= most_copied) {
    put_strided(name, to, 0, from, 0, {1, bytes});
    return last;
  }
  in_pieces({bytes, 1}, network::most_bytes, [&](std::ptrdiff_t first, elements some) {
    const request asked{request::kind::bulk_put, moved(to.at, first), {1, some.count}};
    last = send(name, to.pe, message_for(asked), std::nullopt, {from + first, some.count});
  });
  return last;
}

client::ticket client::get(const char* name, std::byte* to, place from, std::size_t bytes) {
  ticket last = at_once;
  in_pieces({bytes, 1}, network::most_bytes, [&](std::ptrdiff_t first, elements some) {
    const request asked{request::kind::get, moved(from.at, first), {1, some.count}};
    last = send(name, from.pe, message_for(asked), std::span(to + first, some.count));
  });
  return last;
}

client::ticket client::atomic(const char* name, place on, std::size_t width,
                              const atomic_step& step, void* fetched) {
  request asked{request::kind::update, on.at, {1, width}, 0, step};
  if (fetched == nullptr) {
    send(name, on.pe, message_for(asked), std::nullopt);
    return at_once;
  }
  asked.what = request::kind::fetch;
  return send(name, on.pe, message_for(asked), std::span(static_cast<std::byte*>(fetched), width));
}

void client::put_strided(const char* name, place to, std::ptrdiff_t to_stride,
                         const std::byte* from, std::ptrdiff_t from_stride, elements all) {
  in_pieces(all, most_copied, [&](std::ptrdiff_t first, elements some) {
    const request asked{request::kind::put, moved(to.at, first * to_stride), some, to_stride};
    byte_string message = message_for(asked, some.count * some.width);
    copy_strided(&message[sizeof(asked)], static_cast<std::ptrdiff_t>(some.width),
                 from + (first * from_stride), from_stride, some);
    send(name, to.pe, std::move(message), std::nullopt);
  });
}

void client::get_strided(const char* name, std::byte* to, std::ptrdiff_t to_stride, place from,
                         std::ptrdiff_t from_stride, elements all) {
  constexpr std::size_t most_packed = 1 << 20;
  in_pieces(all, most_packed, [&](std::ptrdiff_t first, elements some) {
    const request asked{request::kind::get, moved(from.at, first * from_stride), some, from_stride};
    byte_string packed(some.count * some.width);
    await(name, send(name, from.pe, message_for(asked), packed));
    copy_strided(to + (first * to_stride), to_stride, packed.data(),
                 static_cast<std::ptrdiff_t>(some.width), some);
  });
}

client::ticket client::tell(const char* name, int pe, const request& news) {
  return send(name, pe, message_for(news), std::nullopt);
}

}  // namespace tally::detail::shmem
