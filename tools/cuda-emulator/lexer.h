// Splits PTX into tokens: words, which may hold dots, quoted strings, and single marks.
#pragma once
#include "program.h"

class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest(text) { advance(); }

  // peek returns the next token, which is empty at the end.
  std::string_view peek() const { return token; }
  unsigned line() const { return tokenLine; }

  std::string_view take() {
    if (token.empty()) fail("the module ends too soon");
    const std::string_view taken = token;
    advance();
    return taken;
  }

  bool accept(std::string_view wanted) { return token == wanted && (advance(), true); }

  void expect(std::string_view wanted) {
    if (!accept(wanted)) fail("expected " + std::string(wanted) + " before " + std::string(token.empty() ? "the end" : token));
  }

  [[noreturn]] void fail(const std::string& what) const { throw LoadError{tokenLine, what}; }

  static bool isDigit(char c) { return c >= '0' && c <= '9'; }
  static bool inWord(char c) { return isDigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' || c == '%' || c == '.'; }

 private:
  void skip(size_t length) {
    for (char c : rest.substr(0, length)) tokenLine += c == '\n';
    rest.remove_prefix(std::min(length, rest.size()));
  }

  size_t through(std::string_view closer, size_t from) const {
    const size_t found = rest.find(closer, from);
    if (found == rest.npos) fail("a comment or string does not end");
    return found + closer.size();
  }

  void advance() {
    while (!rest.empty()) {
      if (rest[0] == ' ' || (rest[0] >= '\t' && rest[0] <= '\r')) skip(1);
      else if (rest.starts_with("//")) skip(rest.find('\n'));
      else if (rest.starts_with("/*")) skip(through("*/", 2));
      else break;
    }
    size_t length = 0;
    while (length < rest.size()) {
      if (inWord(rest[length])) length++;
      else if (rest.substr(length, 2) == "::") length += 2;  // as in .L2::128B
      else break;
    }
    if (length == 0 && !rest.empty()) length = rest[0] == '"' ? through("\"", 1) : 1;
    token = rest.substr(0, length);
    rest.remove_prefix(length);
  }

  std::string_view rest, token;
  unsigned tokenLine = 1;
};
