#include "drm/node.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <cerrno>

#include "common/error.h"
#include "common/files.h"

namespace cruller::drm {

extern "C" [[gnu::weak]] Node* cruller_open_simulated_node(const char* chip);

namespace {

class KernelNode : public Node {
 public:
  explicit KernelNode(Descriptor file) : file_(std::move(file)) {}
  int ioctl(unsigned long request, void* argument) override {
    return ::ioctl(file_.get(), request, argument) == 0 ? 0 : errno;
  }

 private:
  Descriptor file_;
};

}  // namespace

int Node::retry(unsigned long request, void* argument) {
  int error = 0;
  do {
    error = ioctl(request, argument);
  } while (error == EINTR || error == EAGAIN);
  return error;
}

std::unique_ptr<Node> open_node(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file >= 0) return std::make_unique<KernelNode>(Descriptor(file));
  if (errno == ENOENT) return nullptr;
  const bool refused = errno == EACCES || errno == EPERM;
  throw Error("cannot open it: ", system_cause(),
              refused ? " (add this user to the node's group, usually 'render')" : "");
}

std::unique_ptr<Node> open_simulated_node(std::string_view chip) {
  if (!cruller_open_simulated_node) throw Error("this program was linked without the simulator (Cruller::simulator)");
  return std::unique_ptr<Node>(cruller_open_simulated_node(std::string(chip).c_str()));
}

}  // namespace cruller::drm
