#include "frontend/read_directives.hpp"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <span>

namespace tally::advisor {
namespace {

struct token {
  std::string_view text;
  std::uint32_t offset = 0;
  bool starts_line = false;
  bool is_word = false;

  [[nodiscard]] std::uint32_t end() const { return offset + std::uint32_t(text.size()); }
};

using tokens = std::span<const token>;
// Macros that hold a _Pragma, with its words.
using pragma_macros = std::map<std::string_view, std::vector<std::string>>;

std::vector<token> tokens_of(const std::string& text, const clang::LangOptions& dialect) {
  clang::Lexer lexer(clang::SourceLocation(), dialect, text.data(), text.data(),
                     text.data() + text.size());
  std::vector<token> all;
  for (clang::Token next; lexer.LexFromRawLexer(next), next.isNot(clang::tok::eof);) {
    const auto offset = std::uint32_t(lexer.getBufferLocation() - text.data()) - next.getLength();
    all.push_back({std::string_view(text).substr(offset, next.getLength()), offset,
                   next.isAtStartOfLine(), next.is(clang::tok::raw_identifier)});
  }
  return all;
}

// With those inside string literals.
std::vector<std::string> words_in(tokens line) {
  std::vector<std::string> words;
  for (const token& each : line) {
    llvm::SmallVector<llvm::StringRef> pieces;
    llvm::SplitString(each.text, pieces, " \t\"(),:\\\r\n");
    words.insert(words.end(), pieces.begin(), pieces.end());
  }
  return words;
}

class scanner {
 public:
  scanner(id file, pragma_macros& macros, file_syntax& found)
      : file_(file), macros_(macros), found_(found) {}

  void scan(tokens rest) {
    if (!rest.empty()) found_.first_token = rest.front().offset;
    while (!rest.empty()) {
      const bool is_line = rest.front().starts_line && rest.front().text == "#";
      rest = rest.subspan(is_line ? preprocessor_line(rest) : code(rest));
    }
  }

 private:
  // Each of these two returns how many tokens it took.
  std::size_t preprocessor_line(tokens rest) {
    const tokens line(rest.begin(), std::find_if(rest.begin() + 1, rest.end(),
                                                 [](const token& t) { return t.starts_line; }));
    const std::string_view kind = line.size() > 1 ? line[1].text : "";
    if (kind.starts_with("if")) ++depth_;
    if (kind == "endif") --depth_;
    if (line.size() < 3) return line.size();
    if (kind == "pragma") add(line, words_in(line.subspan(2)));
    if (kind == "define") define(line[2].text, line.subspan(3));
    if (kind == "include" && depth_ == 0 && braces_ == 0) {
      for (const token& part : line.subspan(2)) found_.includes[line.back().end()] += part.text;
    }
    return line.size();
  }

  std::size_t code(tokens rest) {
    const auto macro = macros_.find(rest.front().text);
    if (rest.front().text == "_Pragma" || macro != macros_.end()) {
      const tokens whole = with_arguments(rest);
      std::vector<std::string> words = words_in(whole.subspan(1));
      if (macro != macros_.end()) {
        words.insert(words.begin(), macro->second.begin(), macro->second.end());
      }
      add(whole, std::move(words));
      return whole.size();
    }
    for (; settled_ < found_.directives.size(); ++settled_) {
      found_.directives[settled_].next = rest.front().offset;
    }
    if (rest.front().text == "{") ++braces_;
    if (rest.front().text == "}") --braces_;
    return 1;
  }

  static tokens with_arguments(tokens rest) {
    std::size_t count = 1;
    for (int open = 0; count < rest.size() && (open > 0 || (count == 1 && rest[1].text == "("));) {
      open += int(rest[count].text == "(") - int(rest[count].text == ")");
      ++count;
    }
    return rest.first(count);
  }

  void define(std::string_view name, tokens body) {
    const auto pragma = std::ranges::find_if(
        body, [&](const token& t) { return t.text == "_Pragma" || macros_.contains(t.text); });
    if (pragma == body.end()) return;
    std::vector<std::string> words = words_in({pragma + 1, body.end()});
    // What a macro's parameter stands for comes with each use.
    const auto start = std::ranges::find_if(
        words, [](const std::string& word) { return word == "omp" || word == "acc"; });
    macros_[name] = {start, words.end()};
  }

  void add(tokens whole, std::vector<std::string> words) {
    const span where{file_, whole.front().offset, whole.back().end() - whole.front().offset};
    if (!words.empty()) found_.directives.push_back({where, std::move(words), 0});
  }

  id file_;
  pragma_macros& macros_;
  file_syntax& found_;
  std::size_t settled_ = 0;  // the directives before this know what follows them
  int depth_ = 0;
  int braces_ = 0;
};

}  // namespace

void read_directives(const table<source_file>& files, syntax& written) {
  clang::LangOptions dialect;
  dialect.LineComment = dialect.CPlusPlus = dialect.CPlusPlus11 = dialect.CPlusPlus14 = 1;
  dialect.RawStringLiterals = 1;
  pragma_macros macros;
  // A header's macros are used in the files before it.
  for (id file = files.count() - 1; file >= 0; --file) {
    file_syntax ignored;
    const std::string& text = files[file].text();
    if (text.find("_Pragma") != std::string::npos) {
      scanner(file, macros, ignored).scan(tokens_of(text, dialect));
    }
  }
  for (id file = 0; file < files.count(); ++file) {
    const std::vector<token> text = tokens_of(files[file].text(), dialect);
    scanner(file, macros, written.files[file]).scan(text);
    for (const token& each : text) {
      if (each.is_word) written.words.emplace(each.text);
    }
  }
}

}  // namespace tally::advisor
