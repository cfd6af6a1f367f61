#include "report/text.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>

namespace tally::advisor {
namespace {

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool is_plain(char c) { return c >= ' ' && c <= '~'; }

// Takes the first character of the text, and returns its code point.
llvm::UTF32 decode(std::string_view& text) {
  const auto* const start = reinterpret_cast<const llvm::UTF8*>(text.data());
  const auto* next = start;
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&next, start + text.size(), &code, llvm::strictConversion) !=
      llvm::conversionOK) {
    code = *start;
    next = start + 1;
  }
  text.remove_prefix(static_cast<std::size_t>(next - start));
  return code;
}

void append(std::string& out, llvm::UTF32 code) {
  char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char* end = bytes;
  llvm::ConvertCodePointToUTF8(code, end);
  out.append(bytes, end);
}

// Copies the runs of bytes that `is_kept` accepts, and passes each other character to `convert`.
template <class Keep, class Convert>
std::string recode(std::string_view text, Keep is_kept, Convert convert) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const std::string_view run(text.begin(), std::ranges::find_if_not(text, is_kept));
    out += run;
    text.remove_prefix(run.size());
    if (!text.empty()) convert(out, decode(text));
  }
  return out;
}

}  // namespace

std::string_view take_character(std::string_view& text) {
  const auto before = text;
  if (is_ascii(text.front())) {
    text.remove_prefix(1);
  } else {
    decode(text);
  }
  return before.substr(0, before.size() - text.size());
}

std::string valid_utf8(std::string_view text) { return recode(text, is_ascii, append); }

std::string printable(std::string_view text) {
  return recode(text, is_plain, [](std::string& out, llvm::UTF32 code) {
    if (code == '\t' || code == '\n' || code == '\r') {
      out += ' ';
    } else if (llvm::sys::unicode::isPrintable(static_cast<int>(code))) {
      append(out, code);
    } else {
      out += fmt::format("<U+{:04X}>", code);
    }
  });
}

int display_width(std::string_view text) {
  if (std::ranges::all_of(text, is_ascii)) return static_cast<int>(text.size());
  return llvm::sys::unicode::columnWidthUTF8(text);
}

utf16_offsets::utf16_offsets(std::string_view text) : marks_(1) {
  for (mark at; !text.empty();) {
    const auto size = static_cast<std::uint32_t>(take_character(text).size());
    at = {at.bytes + size, at.units + (size == 4 ? 2 : 1)};
    if (size > 1) marks_.push_back(at);
  }
}

std::uint32_t utf16_offsets::operator()(std::uint32_t byte_offset) const {
  const mark& last = std::ranges::upper_bound(marks_, byte_offset, {}, &mark::bytes)[-1];
  return last.units + (byte_offset - last.bytes);
}

}  // namespace tally::advisor
