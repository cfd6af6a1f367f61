// Appends JSON to a string. A tree for 10,000 loops would outweigh their syntax tree, and LLVM's
// stream takes a tenth as long as Clang takes to parse them.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace tally::advisor {

// A text may hold any bytes, and is read as valid_utf8() reads it. A key is plain ASCII.
class json_stream {
 public:
  enum class layout : std::uint8_t {
    indented,
    one_line,
    in_page  // also with no `<`, so that nothing in it can end its element
  };

  json_stream(std::string& out, layout wanted) : out_(out), layout_(wanted) {}

  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(bool truth);
  // In the fewest digits that read back the same.
  void value(double number);
  void value(std::int64_t number);
  void value(std::integral auto number) { value(static_cast<std::int64_t>(number)); }

  // `write` gives the members or the items.
  void object(auto&& write) { nest('{', write, '}'); }
  void array(auto&& write) { nest('[', write, ']'); }

  // Its value comes next.
  json_stream& key(std::string_view name);
  void attribute(std::string_view name, const auto& given) { key(name).value(given); }

  // An array with an object for each item, whose members `write(item)` gives.
  void objects(std::string_view name, const auto& items, auto&& write) {
    key(name).array([&] {
      for (const auto& item : items) object([&] { write(item); });
    });
  }

 private:
  enum class after : std::uint8_t { opening, key, item };

  void nest(char opening, auto&& write, char closing) {
    open(opening);
    write();
    close(closing);
  }
  void open(char bracket);
  void close(char bracket);
  void start_item();
  void start_line();

  std::string& out_;
  layout layout_;
  after last_ = after::key;
  std::size_t depth_ = 0;
};

// The object whose members `write(json_stream&)` gives, and a line end.
std::string json_object(json_stream::layout layout, auto&& write) {
  std::string text;
  json_stream json(text, layout);
  json.object([&] { write(json); });
  text += '\n';
  return text;
}

}  // namespace tally::advisor
