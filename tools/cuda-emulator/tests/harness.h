// What the emulator's own tests share. They reach it through the driver's API alone.
#pragma once
#include <cuda.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// expect counts a failure, and prints its description, unless ok.
void expect(bool ok, const std::string& description);

// expectAbort runs steps in a process of their own, which the emulator must end with a message that matches.
void expectAbort(const std::string& pattern, const std::function<void()>& steps);

// must ends the tests unless a call succeeded.
void must(CUresult);

std::string readFile(const std::string& path);

// assembles reports whether NVIDIA's ptxas accepts a module.
bool assembles(const std::string& ptx);

// load returns null, and sets log, if the emulator refuses a module. Without a log, that ends the tests.
CUmodule load(const std::string& ptx, std::string* log = nullptr);
CUfunction functionOf(CUmodule, const std::string& name);

inline const std::string moduleHeader = ".version 8.0\n.target sm_75\n.address_size 64\n";
extern CUstream stream;

struct Shape {
  unsigned blocks, threads, sharedBytes = 0;
};

// launch queues a kernel whose parameters are 64 bits wide.
CUresult launch(CUfunction, Shape, std::vector<uint64_t> arguments);

// run gives a kernel so many zeroed bytes and one more argument, and returns those bytes afterwards.
std::string run(CUfunction, Shape, size_t bytes, uint64_t argument = 0);

template <class T> T element(const std::string& bytes, size_t index) { return reinterpret_cast<const T*>(bytes.data())[index]; }

void testInstructions(), testModules(), testPlantedBugs();

// runPlantedRace launches a kernel of planted.cu, with or without its data race.
void runPlantedRace(const std::string& kernel, bool planted);
