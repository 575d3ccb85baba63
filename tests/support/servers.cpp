#include "support/servers.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <thread>

#include "common/error.h"

namespace cruller::test {
namespace {

sockaddr_in loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

int free_port() {
  const auto [listener, port] = listen_on_loopback();
  close(listener);
  return port;
}

void await_port(int port) {
  const sockaddr_in address = loopback(port);
  for (int tries = 0; tries < 6000; ++tries) {
    const int line = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_up = connect(line, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    close(line);
    if (is_up) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  throw Error("no server came up on port ", port);
}

}  // namespace

std::pair<int, int> listen_on_loopback() {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address = loopback(0);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener, generic, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, generic, &size) != 0)
    throw Error("cannot listen on loopback");
  return {listener, ntohs(address.sin_port)};
}

RedisServer::RedisServer(std::vector<std::string> options) : port_(free_port()), options_(std::move(options)) {
  restart();
}

void RedisServer::restart() {
  stop();
  std::vector<std::string> words = {"redis-server", "--bind", "127.0.0.1", "--port",   concat(port_),
                                    "--save",       "",       "--dir",     dir_.path()};
  words.insert(words.end(), options_.begin(), options_.end());
  process.emplace(words);
  await_port(port_);
}

std::string RedisServer::ask(std::vector<std::string> words) const {
  words.insert(words.begin(), {"redis-cli", "-h", "127.0.0.1", "-p", concat(port_)});
  return run_program(words).out;
}

WebServer::WebServer(bool is_secure, const std::string& more)
    : port_(free_port()), scheme_(is_secure ? "https" : "http") {
  std::filesystem::create_directories(folder());
  if (is_secure) {
    run_program({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
                 "/CN=store", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", dir_.path() / "key.pem", "-out",
                 certificate()});
  }
  std::string text =
      "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\nhttp { access_log off;\n";
  for (const char* kind : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"})
    text += concat(kind, "_temp_path scratch;\n");
  text += concat("server { listen 127.0.0.1:", port_,
                 is_secure ? " ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem" : "",
                 "; root root; dav_methods PUT; client_max_body_size 64m; ", more, " } }\n");
  process_.emplace(std::vector<std::string>{"/usr/sbin/nginx", "-e", "stderr", "-p", dir_.path(), "-c",
                                            dir_.write("nginx.conf", text)});
  await_port(port_);
}

}  // namespace cruller::test
