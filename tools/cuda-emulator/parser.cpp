// Reads a module's directives, and resolves the names in its statements.
#include <algorithm>
#include <charconv>
#include <deque>

#include "lanewise.h"
#include "lexer.h"

namespace {

constexpr size_t mostParameterBytes = 4096;

// Grids and blocks have one dimension.
const std::map<std::string_view, uint32_t (*)(Position)> specialRegisters = {
    {"%tid.x", [](Position p) { return p.thread; }},
    {"%ntid.x", [](Position p) { return p.threads; }},
    {"%ctaid.x", [](Position p) { return p.block; }},
    {"%nctaid.x", [](Position p) { return p.blocks; }},
    {"%laneid", [](Position p) { return p.thread % warpSize; }},
    {"%lanemask_eq", [](Position p) { return 1u << p.thread % warpSize; }},
    {"%lanemask_lt", [](Position p) { return ~(allLanes << p.thread % warpSize); }},
    {"%lanemask_le", [](Position p) { return ~(allLanes << p.thread % warpSize << 1); }},
    {"%lanemask_ge", [](Position p) { return allLanes << p.thread % warpSize; }},
    {"%lanemask_gt", [](Position p) { return allLanes << p.thread % warpSize << 1; }},
};

bool parseDigits(std::string_view digits, int base, uint64_t& value) {
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc() && end == digits.end();
}

struct Variable {
  std::string_view name;
  size_t bytes, alignment;
  bool dynamic;
};

// A RegisterRange is a declaration such as %r<9>.
struct RegisterRange {
  Type type;
  uint64_t count;
};

struct Scope {
  Scope* outer;
  std::unordered_map<std::string_view, Argument> names = {};
  std::unordered_map<std::string_view, RegisterRange> ranges = {};
  std::unordered_map<std::string_view, Variable> sharedArrays = {};
  std::unordered_map<std::string_view, uint32_t> labels = {};

  const RegisterRange* rangeOf(std::string_view name) const {
    const size_t digits = name.find_last_not_of("0123456789") + 1;
    const auto found = ranges.find(name.substr(0, digits));
    uint64_t index;
    return found != ranges.end() && parseDigits(name.substr(digits), 10, index) && index < found->second.count ? &found->second : nullptr;
  }
};

class Parser {
 public:
  explicit Parser(std::string_view ptx) : tokens(ptx) {}

  Kernels module() {
    header();
    Kernels kernels;
    while (!tokens.peek().empty()) {
      const bool external = tokens.accept(".extern");
      if (!external && !tokens.accept(".visible")) tokens.accept(".weak");
      if (tokens.accept(".shared")) {
        sharedArray(moduleScope, external);
      } else if (tokens.accept(".pragma")) {
        pragma();
      } else if (tokens.accept(".entry")) {
        const std::string name(identifier());
        if (kernels.count(name)) tokens.fail(name + " is defined twice");
        kernels[name] = entry(name);
      } else {
        tokens.fail("unknown directive " + std::string(tokens.peek()));
      }
    }
    return kernels;
  }

 private:
  struct Branch {
    size_t pc;
    std::string_view label;
    const Scope* scope;
  };

  void header() {
    tokens.expect(".version");
    if (const std::string_view version = tokens.take(); version.size() != 3 || version < "6.3" || version > "8.0") {
      tokens.fail("a driver for CUDA 12.0 takes versions 6.3 to 8.0 for this target");
    }
    for (std::string_view word : {".target", "sm_75", ".address_size", "64"}) tokens.expect(word);
  }

  void pragma() {
    do tokens.take();
    while (tokens.accept(","));
    tokens.expect(";");
  }

  std::string_view identifier() {
    const std::string_view word = tokens.peek();
    if (word.empty() || !Lexer::inWord(word[0]) || Lexer::isDigit(word[0]) || word.find('.') != word.npos) {
      tokens.fail("expected a name before " + std::string(word));
    }
    return tokens.take();
  }

  Type type() {
    const std::string_view word = tokens.take();
    const auto found = Type::named(word.substr(1));
    if (word[0] != '.' || !found) tokens.fail("unknown type " + std::string(word));
    return *found;
  }

  Argument number() {
    const bool negative = tokens.accept("-");
    Argument parsed{Argument::integer, tokens.take()};
    std::string_view text = parsed.text;
    const char prefix = text.size() > 2 && text[0] == '0' ? text[1] | 32 : 0;
    bool valid;
    if (prefix == 'f' || prefix == 'd') {
      parsed.kind = Argument::real, parsed.type = {'f', prefix == 'f' ? 32u : 64u};
      valid = text.size() == 2 + parsed.type.bits / 4 && parseDigits(text.substr(2), 16, parsed.value);
    } else if (text.find('.') != text.npos) {
      double real = 0;
      valid = std::from_chars(text.begin(), text.end(), real).ptr == text.end();
      parsed.kind = Argument::real, parsed.type = {'f', 64}, parsed.value = toBits(real);
    } else {
      if (text.ends_with('U')) text.remove_suffix(1);
      const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text.starts_with('0') ? 8 : 10;
      valid = parseDigits(text.substr(base == 16 || base == 2 ? 2 : 0), base, parsed.value);
    }
    if (!valid) tokens.fail(std::string(parsed.text) + " is not a number");
    if (negative) parsed.value = parsed.kind == Argument::real ? parsed.value ^ uint64_t(1) << (parsed.type.bits - 1) : -parsed.value;
    return parsed;
  }

  uint64_t integer() {
    const Argument parsed = number();
    if (parsed.kind != Argument::integer) tokens.fail(std::string(parsed.text) + " is not an integer");
    return parsed.value;
  }

  uint32_t count() {
    const uint64_t value = integer();
    if (value == 0 || value >> 31) tokens.fail("a count is out of range");
    return value;
  }

  Variable variable() {
    const size_t alignment = tokens.accept(".align") ? count() : 0;
    if (alignment & (alignment - 1)) tokens.fail("an alignment is not a power of two");
    const size_t elementBytes = type().bits / 8;
    if (elementBytes == 0) tokens.fail("a predicate cannot be in memory");
    Variable declared{identifier(), elementBytes, std::max(alignment, elementBytes), false};
    if (tokens.accept("[") && !(declared.dynamic = tokens.accept("]"))) {
      declared.bytes *= count();
      tokens.expect("]");
    }
    return declared;
  }

  void claim(const Scope& scope, std::string_view name) {
    if (scope.names.count(name) || scope.sharedArrays.count(name) || scope.labels.count(name) || scope.rangeOf(name)) {
      tokens.fail(std::string(name) + " is declared twice");
    }
  }

  void sharedArray(Scope& scope, bool external) {
    const Variable declared = variable();
    if (declared.dynamic != external) tokens.fail("a shared array has a size unless it is .extern");
    claim(scope, declared.name);
    scope.sharedArrays[declared.name] = declared;
    tokens.expect(";");
  }

  void registers(Scope& scope) {
    const Type declared = type();
    do {
      const std::string_view name = identifier();
      if (tokens.accept("<")) {
        if (!scope.ranges.try_emplace(name, RegisterRange{declared, integer()}).second) tokens.fail(std::string(name) + " is declared twice");
        tokens.expect(">");
      } else {
        claim(scope, name);
        scope.names.emplace(name, Argument{Argument::reg, name, declared, builder.temporary()});
      }
    } while (tokens.accept(","));
    tokens.expect(";");
  }

  // place gives a shared array its address when the kernel first names it. That is no better
  // aligned than the declaration asks.
  uint64_t place(const Variable& array) {
    Kernel& kernel = builder.kernel;
    if (array.dynamic) return kernel.shared[0].address;
    const auto [entry, isNew] = placed.try_emplace(&array, (kernel.shared.size() + 1) * sharedSpacing + array.alignment);
    if (isNew) {
      kernel.shared.push_back({std::string(array.name), entry->second, array.bytes});
      kernel.staticSharedBytes = (kernel.staticSharedBytes + array.alignment - 1) / array.alignment * array.alignment + array.bytes;
      if (kernel.staticSharedBytes > mostStaticSharedBytes) tokens.fail(kernel.name + " has more than 48 KiB of static shared memory");
    }
    return entry->second;
  }

  Argument lookUp(Scope& innermost, std::string_view name) {
    if (name == "_") return {Argument::sink, name};
    if (name == "WARP_SZ") return {.kind = Argument::integer, .text = name, .value = warpSize};
    for (Scope* scope = &innermost; scope; scope = scope->outer) {
      if (const auto found = scope->names.find(name); found != scope->names.end()) return found->second;
      if (const RegisterRange* range = scope->rangeOf(name)) {
        return scope->names.emplace(name, Argument{Argument::reg, name, range->type, builder.temporary()}).first->second;
      }
      if (const auto found = scope->sharedArrays.find(name); found != scope->sharedArrays.end()) {
        return {.kind = Argument::sharedArray, .text = name, .value = place(found->second)};
      }
    }
    const auto special = specialRegisters.find(name);
    if (special == specialRegisters.end()) return {Argument::unknownName, name};
    const Operand operand = builder.temporary();
    builder.kernel.specials.push_back({operand, special->second});
    return scopes.front().names.emplace(name, Argument{Argument::special, name, u32, operand}).first->second;
  }

  Argument scalar(Scope& scope) {
    const bool negated = tokens.accept("!");
    const std::string_view next = tokens.peek();
    Argument parsed = next.empty() || next == "-" || Lexer::isDigit(next[0]) ? number() : lookUp(scope, tokens.take());
    parsed.negated = negated;
    return parsed;
  }

  Argument argument(Scope& scope) {
    if (tokens.accept("[")) {
      Argument address{.kind = Argument::address, .text = "an address", .parts = {scalar(scope)}};
      if (tokens.accept("+")) address.value = integer();
      tokens.expect("]");
      return address;
    }
    if (tokens.accept("{")) {
      Argument vector{Argument::vector, "a vector"};
      do vector.parts.push_back(scalar(scope));
      while (tokens.accept(","));
      tokens.expect("}");
      return vector;
    }
    Argument first = scalar(scope);
    if (first.kind == Argument::sharedArray && tokens.accept("+")) first.value += integer();
    if (tokens.accept("|")) return {.kind = Argument::pair, .text = "a pair", .parts = {first, scalar(scope)}};
    return first;
  }

  void statementOrLabel(Scope& scope) {
    const unsigned line = tokens.line();
    std::optional<Argument> guard;
    if (tokens.accept("@")) guard = scalar(scope);
    const std::string_view word = tokens.take();
    if (word[0] == '.') throw LoadError{line, "unknown directive " + std::string(word)};
    if (!guard && tokens.peek() == ":") {
      claim(scope, word);
      scope.labels[word] = builder.kernel.code.size();
      tokens.take();
      return;
    }
    Statement statement(builder, line, word);
    statement.guard = guard;
    if (tokens.peek() != ";") {
      do statement.arguments.push_back(argument(scope));
      while (tokens.accept(","));
    }
    tokens.expect(";");
    statement.decode();
    if (statement.opcode == "bra") branches.push_back({builder.kernel.code.size() - 1, statement.arguments[0].text, &scope});
  }

  // body reads to the brace that closes a scope.
  void body(Scope& scope) {
    while (!tokens.accept("}")) {
      if (tokens.accept("{")) body(scopes.emplace_back(Scope{&scope}));
      else if (tokens.accept(".reg")) registers(scope);
      else if (tokens.accept(".shared")) sharedArray(scope, false);
      else if (tokens.accept(".pragma")) pragma();
      else statementOrLabel(scope);
    }
  }

  void parameters(Scope& scope) {
    Kernel& kernel = builder.kernel;
    if (!tokens.accept("(") || tokens.accept(")")) return;
    do {
      tokens.expect(".param");
      const Variable declared = variable();
      const size_t offset = (kernel.parameterBytes + declared.alignment - 1) / declared.alignment * declared.alignment;
      claim(scope, declared.name);
      scope.names.emplace(declared.name, Argument{.kind = Argument::parameter, .text = declared.name, .value = kernel.parameters.size()});
      kernel.parameters.push_back({offset, declared.bytes});
      if ((kernel.parameterBytes = offset + declared.bytes) > mostParameterBytes) tokens.fail(kernel.name + " has more than 4 KiB of parameters");
    } while (tokens.accept(","));
    tokens.expect(")");
  }

  unsigned threadCount() {
    unsigned threads = count();
    while (tokens.accept(",")) threads *= count();
    return threads;
  }

  void resolveBranches() {
    for (const Branch& branch : branches) {
      Instruction& in = builder.kernel.code[branch.pc];
      const Scope* scope = branch.scope;
      while (scope && !scope->labels.count(branch.label)) scope = scope->outer;
      if (!scope) throw LoadError{in.line, "there is no label " + std::string(branch.label) + " in scope"};
      in.target = scope->labels.at(branch.label);
    }
  }

  Kernel entry(const std::string& name) {
    builder = {}, scopes.clear(), placed.clear(), branches.clear();
    Kernel& kernel = builder.kernel;
    kernel.name = name;
    Scope& scope = scopes.emplace_back(Scope{&moduleScope});
    parameters(scope);
    while (!tokens.accept("{")) {
      if (tokens.accept(".maxntid")) kernel.mostThreads = std::min(kernel.mostThreads, threadCount());
      else if (tokens.accept(".reqntid")) kernel.requiredThreads = threadCount();
      else if (tokens.accept(".minnctapersm") || tokens.accept(".maxnreg")) count();
      else if (tokens.accept(".pragma")) pragma();
      else tokens.expect("{");
    }
    body(scope);
    Statement(builder, tokens.line(), "ret").decode();
    resolveBranches();
    allocateRegisters(kernel);
    return std::move(kernel);
  }

  Lexer tokens;
  Scope moduleScope{nullptr};

  // These describe the kernel that is being read.
  Builder builder;
  std::deque<Scope> scopes;
  std::map<const Variable*, uint64_t> placed;
  std::vector<Branch> branches;
};

}  // namespace

Kernels parseModule(std::string_view ptx) { return Parser(ptx).module(); }
