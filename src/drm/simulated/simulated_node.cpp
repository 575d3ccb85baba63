#include "drm/simulated/simulated_node.h"

#include <cerrno>
#include <list>
#include <mutex>

#include "common/error.h"
#include "drm/node.h"

namespace cruller::drm {
namespace {

struct OpenSimulators {
  std::mutex mutex;
  std::list<std::pair<std::string, sim::Simulator*>> newest_first;
};

OpenSimulators& open_simulators() {
  static OpenSimulators& list = *new OpenSimulators;
  return list;
}

class SimulatedNode : public Node {
 public:
  SimulatedNode(const char* chip, std::unique_ptr<sim::Simulator> simulator) : simulator_(std::move(simulator)) {
    const std::lock_guard lock(open_simulators().mutex);
    open_simulators().newest_first.emplace_front(chip, simulator_.get());
  }
  ~SimulatedNode() override {
    const std::lock_guard lock(open_simulators().mutex);
    open_simulators().newest_first.remove_if([this](const auto& entry) { return entry.second == simulator_.get(); });
  }

  int ioctl(unsigned long request, void* argument) override {
    return simulator_->ioctl(request, argument) == 0 ? 0 : errno;
  }
  bool simulated() const override { return true; }
  std::string last_fault() const override { return simulator_->last_fault(); }
  Tally tally() const override {
    const sim::Counters counters = simulator_->counters();
    return {counters.instructions, counters.sends, counters.bytes_read + counters.bytes_written};
  }

 private:
  std::unique_ptr<sim::Simulator> simulator_;
};

}  // namespace

sim::Simulator* find_simulator(std::string_view chip) {
  const std::lock_guard lock(open_simulators().mutex);
  for (const auto& [name, simulator] : open_simulators().newest_first) {
    if (name == chip) return simulator;
  }
  return nullptr;
}

extern "C" Node* cruller_open_simulated_node(const char* chip) {
  if (auto simulator = sim::Simulator::open(chip)) return new SimulatedNode(chip, std::move(simulator));
  std::string known;
  for (std::string_view name : sim::Simulator::chip_names()) known += concat(' ', name);
  throw Error("the simulator has no such chip; it has", known);
}

}  // namespace cruller::drm
