// What the emulator's parts share.
#pragma once
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

// misuse ends the process over something that a real GPU would get wrong in silence.
[[noreturn]] inline void misuse(const std::string& what) {
  std::fprintf(stderr, "CUDA emulator: %s\n", what.c_str());
  std::abort();
}

// A Launch is a kernel with its arguments.
struct Launch {
  std::function<void()> body;
  std::vector<uintptr_t> pointers;  // the arguments that are
  size_t argumentCount;
};

// Among addresses, anyAddress stands for all of the device's memory. A kernel gets it
// if it takes a pointer to a type that declares HoldsAddresses.
constexpr uintptr_t anyAddress = 1;

template <class T, class = void> constexpr bool holdsAddresses = false;
template <class T> constexpr bool holdsAddresses<const T*, typename T::HoldsAddresses> = true;

using Binder = std::function<Launch(void** arguments)>;

inline std::map<std::string, Binder>& kernelsByName() {
  static std::map<std::string, Binder> kernels;
  return kernels;
}

template <class... Parameters> bool enrol(const char* name, void (*kernel)(Parameters...)) {
  static_assert(((sizeof(Parameters) == 8) && ...), "the launcher copies 8 bytes for each parameter");
  kernelsByName()[name] = [kernel](void** arguments) {
    Launch launch{{}, {}, sizeof...(Parameters)};
    auto next = [&](auto* type) {
      auto value = *static_cast<decltype(type)>(*arguments++);
      if constexpr (std::is_pointer_v<decltype(value)>) launch.pointers.push_back(reinterpret_cast<uintptr_t>(value));
      if constexpr (holdsAddresses<decltype(value)>) launch.pointers.push_back(anyAddress);
      return value;
    };
    std::tuple<Parameters...> values{next(static_cast<Parameters*>(nullptr))...};
    launch.body = [kernel, values] { std::apply(kernel, values); };
    return launch;
  };
  return true;
}
