#include "common/wire.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "common/limits.h"

namespace cruller::wire {
namespace {

void check_message_size(size_t size) {
  if (size > limits::unpacked_size) throw Error("a message has ", size, " bytes; the limit is ", limits::unpacked_size);
}

}  // namespace

Language language_of_file(std::string_view path, std::string_view content) {
  if (content.starts_with(spirv_magic)) return Language::spirv;
  return content.starts_with("BC\xc0\xde") || path.ends_with(".ll") ? Language::bitcode : Language::opencl_c;
}

std::string frame(Tag tag, std::string_view body) {
  check_message_size(body.size());
  Writer writer;
  writer(static_cast<uint32_t>(body.size()), tag);
  return std::move(writer.bytes.append(body));
}

Message Channel::receive() {
  uint32_t size = 0;
  Tag tag{};
  const std::string head = receive_bytes(sizeof size + sizeof tag);
  Reader(head, "a message")(size, tag);
  check_message_size(size);
  return {tag, receive_bytes(size)};
}

std::optional<std::string> Channel::ask_for_file(const std::string& path) {
  send(FileQuery{path});
  return receive().as<FileAnswer>().text;
}

Response Channel::await_response(const FileSource& files) {
  for (;;) {
    const Message message = receive();
    if (message.tag != Tag::file_query) return message.as<Response>();
    send(FileAnswer{files(message.as<FileQuery>().path)});
  }
}

void Channel::send_bytes(std::string_view bytes) {
  while (!bytes.empty()) {
    wait_until(POLLOUT);
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno != EINTR && errno != EAGAIN) throw Closed("the connection closed: ", system_cause());
    if (count > 0) bytes.remove_prefix(count);
  }
}

std::string Channel::receive_bytes(size_t size) {
  std::string bytes;
  for (size_t done = 0; done < size;) {
    // Memory follows the bytes that came, not the size that was claimed.
    if (done == bytes.size()) bytes.resize(std::min(size, done * 2 + 65536));
    wait_until(POLLIN);
    const ssize_t count = recv(socket_.get(), bytes.data() + done, bytes.size() - done, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) throw Closed("the connection closed");
    if (count > 0) done += count;
  }
  return bytes;
}

void Channel::wait_until(short event) {
  for (pollfd watched{socket_.get(), event, 0};;) {
    const int64_t left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now()).count();
    if (left <= 0) throw TimedOut("no answer came in time");
    const int ready = poll(&watched, 1, static_cast<int>(std::min<int64_t>(left, 60'000)));
    if (ready > 0) return;
    if (ready < 0 && errno != EINTR) throw Closed("cannot wait on the connection: ", system_cause());
  }
}

}  // namespace cruller::wire
