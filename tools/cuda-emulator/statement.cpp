#include "statement.h"

#include <algorithm>

#include "lanewise.h"

std::optional<Type> Type::named(std::string_view name) {
  if (name == "pred") return predicate;
  if (name.empty() || std::string_view("busf").find(name[0]) == name.npos) return {};
  const std::string_view width = name.substr(1);
  const unsigned bits = width == "8" ? 8 : width == "16" ? 16 : width == "32" ? 32 : width == "64" ? 64 : 0;
  if (bits < (name[0] == 'f' ? 32 : 8)) return {};
  return Type{name[0], bits};
}

Operand Builder::constant(uint64_t value) {
  const auto [entry, isNew] = constants.try_emplace(value, ~Operand(kernel.constants.size()));
  if (isNew) kernel.constants.emplace_back().fill(value);
  return entry->second;
}

Statement::Statement(Builder& builder, unsigned line, std::string_view mnemonic) : builder(builder), line(line), mnemonic(mnemonic) {
  size_t dot = mnemonic.find('.');
  opcode = mnemonic.substr(0, dot);
  while (dot != mnemonic.npos) {
    const size_t start = dot + 1;
    dot = mnemonic.find('.', start);
    modifiers.push_back(mnemonic.substr(start, dot - start));
  }
}

void Statement::decode() {
  const bool known = decodeMove(*this) || decodeMemory(*this) || decodeControl(*this) || decodeCompare(*this) || decodeConvert(*this) ||
                     decodeBits(*this) || (peekType().kind == 'f' ? decodeFloat(*this) : decodeInteger(*this));
  if (!known) fail("unknown instruction");
  if (!modifiers.empty()) fail("unknown modifier ." + std::string(modifiers[0]));
  if (argumentsTaken < arguments.size()) fail("too many operands");
}

void Statement::fail(const std::string& what) const { throw LoadError{line, std::string(mnemonic) + ": " + what}; }

bool Statement::has(std::string_view modifier) {
  const auto found = std::find(modifiers.begin(), modifiers.end(), modifier);
  return found != modifiers.end() && (modifiers.erase(found), true);
}

int Statement::oneOf(std::initializer_list<std::string_view> choices) {
  for (const std::string_view& candidate : choices) {
    if (has(candidate)) return &candidate - choices.begin();
  }
  return -1;
}

int Statement::choice(std::initializer_list<std::string_view> choices) {
  if (const int chosen = oneOf(choices); chosen >= 0) return chosen;
  std::string list;
  for (std::string_view candidate : choices) list.append(" .").append(candidate);
  fail("needs one of" + list);
}

Type Statement::peekType() const {
  for (std::string_view modifier : modifiers) {
    if (const auto type = Type::named(modifier)) return *type;
  }
  return {};
}

Type Statement::type(std::string_view allowed) {
  const Type found = peekType();
  const std::string name = found.name();
  if (!has(name) || allowed.find(name) == allowed.npos) fail("needs one of the types " + std::string(allowed));
  return found;
}

const Argument& Statement::argument(size_t index) {
  if (index >= arguments.size()) fail("too few operands");
  argumentsTaken = std::max(argumentsTaken, index + 1);
  return arguments[index];
}

Operand Statement::checkedRegister(const Argument& given, Type wanted, Fit fit) const {
  const std::string name(given.text);
  if (given.kind == Argument::unknownName) fail(name + " is not declared");
  if (given.kind == Argument::special && opcode != "mov" && opcode != "cvt") fail("only mov and cvt read " + name);
  if (given.kind != Argument::reg && given.kind != Argument::special) fail(name + " is not a register");
  const Type declared = given.type;
  const bool mayBeWider = fit == Fit::orWider && (declared.kind != 'f' || wanted.kind == 'b');
  const bool kindFits = declared.kind == 'b' || wanted.kind == 'b' || (declared.kind == 'f') == (wanted.kind == 'f');
  if (!kindFits || declared.bits < wanted.bits || (declared.bits > wanted.bits && !mayBeWider)) {
    fail(name + " is ." + declared.name() + ", where ." + wanted.name() + " is needed");
  }
  return given.operand;
}

Operand Statement::result(const Argument& given, Type type, Fit fit) {
  if (given.kind == Argument::sink) return builder.temporary();
  if (given.kind == Argument::special || given.negated) fail(std::string(given.text) + " cannot be written");
  return checkedRegister(given, type, fit);
}

Operand Statement::source(const Argument& given, Type type, Fit fit) {
  if (given.kind == Argument::integer) {
    if (type.kind == 'f') fail("the integer " + std::string(given.text) + " is no float");
    return constant(type.kind == 'p' ? given.value != 0 : given.value);
  }
  if (given.kind == Argument::real) {
    if ((type.kind == 'f' || type.kind == 'b') && type.bits == given.type.bits) return constant(given.value);
    if (type.kind != 'f') fail("the float " + std::string(given.text) + " is no ." + type.name());
    return constant(type.bits == 32 ? toBits(float(fromBits<double>(given.value))) : toBits(double(fromBits<float>(given.value))));
  }
  const Operand operand = checkedRegister(given, type, fit);
  if (!given.negated) return operand;
  if (type.kind != 'p') fail("only a predicate can be negated");
  return intermediate(lanewise([](uint64_t a) { return ~a; }), {operand});
}

Instruction& Statement::emit(Execute execute, const std::vector<Operand>& results, const std::vector<Operand>& sources, Flow flow) {
  Instruction& in = builder.kernel.code.emplace_back();
  in.execute = execute, in.flow = flow, in.line = line;
  for (Operand operand : results) in.results[in.resultCount++] = operand;
  for (Operand operand : sources) in.sources[in.sourceCount++] = operand;
  if (guard) in.guarded = true, in.guardNegated = guard->negated, in.guard = checkedRegister(*guard, predicate, Fit::exact);
  return in;
}

void Statement::compute(Execute execute, Type resultType, std::initializer_list<Type> sourceTypes, std::initializer_list<uint64_t> constants) {
  const Operand written = result(0, resultType);
  std::vector<Operand> sources;
  for (Type type : sourceTypes) sources.push_back(source(sources.size() + 1, type));
  for (uint64_t value : constants) sources.push_back(constant(value));
  emit(execute, {written}, sources);
}

Operand Statement::intermediate(Execute execute, const std::vector<Operand>& sources) {
  const Operand value = builder.temporary();
  emit(execute, {value}, sources).guarded = false;
  return value;
}
