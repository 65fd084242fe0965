// The bugs of planted.cu must be caught, and its sound kernels must pass under many schedules.
#include <set>

#include "harness.h"

namespace {

constexpr unsigned blocks = 5, threads = 64, words = 100, seeds = 100;

uint32_t answer(const std::string& kernel, bool planted, unsigned seed) {
  static const CUmodule module = load(readFile("planted.ptx"));
  setenv("VOLLEY_EMULATOR_SEED", std::to_string(seed).c_str(), true);
  return element<uint32_t>(run(functionOf(module, kernel), {blocks, threads}, 4 * words, planted), 0);
}

std::vector<uint32_t> answerBySeed(const std::string& kernel, bool planted) {
  std::vector<uint32_t> answers;
  for (unsigned seed = 1; seed <= seeds; seed++) answers.push_back(answer(kernel, planted, seed));
  return answers;
}

void testFaults() {
  const std::pair<std::string, std::string> faults[] = {
      {"past_the_end", "out-of-bounds global write .*block 1, thread 36"},
      {"before_the_start", "out-of-bounds global read of 4 bytes"},
      {"past_a_shared_array", "out-of-bounds shared read of 4 bytes at offset 256 of .*(first|second), which has 256.*thread 63"},
      {"misaligned_vector", "misaligned write of 16 bytes"},
      {"partial_barrier", "does not reach a barrier.*block 1, thread 37"},
      {"partial_shuffle", "does not reach a warp collective.*thread 16"},
  };
  for (const auto& [kernel, message] : faults) {
    expect(answerBySeed(kernel, false) == std::vector(seeds, 1u), kernel + " is wrong with no bug");
    expectAbort("(?=.*(" + message + ")).*kernel " + kernel + ", PTX line [0-9]+, .*VOLLEY_EMULATOR_SEED=7", [&] { answer(kernel, true, 7); });
  }
}

void testSchedules() {
  expect(answerBySeed("lost_update", false) == std::vector(seeds, 2u), "lost_update is wrong with no bug");
  const std::vector<uint32_t> counts = answerBySeed("lost_update", true);
  expect(std::set(counts.begin(), counts.end()) == std::set{1u, 2u}, "the update is lost under every schedule, or under none");

  const std::vector<uint32_t> winners = answerBySeed("first_to_arrive", false);
  std::set<uint32_t> ofBlock, ofWarp, ofLane;
  for (uint32_t winner : winners) ofBlock.insert((winner - 1) / threads), ofWarp.insert((winner - 1) % threads / 32), ofLane.insert((winner - 1) % 32);
  expect(ofBlock.size() == blocks && ofWarp.size() == 2 && ofLane.size() > 24, "some blocks, warps or lanes never go first");
  expect(answerBySeed("first_to_arrive", false) == winners, "a seed does not fix the schedule");

  expect(answerBySeed("race_under_a_lock", false) == std::vector(seeds, blocks * threads), "a lock lets two threads in");
}

}  // namespace

void testPlantedBugs() {
  testFaults(), testSchedules();
  expect(answer("wide_arithmetic", false, 1) == blocks * threads, "wide_arithmetic is wrong");
}

void runPlantedRace(const std::string& kernel, bool planted) {
  const uint32_t count = answer(kernel, planted, 1);
  if (!planted) expect(count == blocks * threads, kernel + " is wrong with no bug");
}
