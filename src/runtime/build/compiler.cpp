#include "runtime/build/compiler.h"

#include "common/settings.h"

namespace cruller::build {

Compiled await_compile(Connection& connection, cache::Headers& headers) {
  Compiled compiled;
  compiled.compiler_id = connection.compiler_id();
  compiled.response = connection.await([&](const std::string& path) {
    compiled.lookups.push_back(headers.look_up(path));
    return headers.text(path);
  });
  return compiled;
}

Compiler::Compiler() : local_(find_local_compiler()) {
  try {
    if (const std::string socket = configured_service(); !socket.empty())
      service_ = Connection::dial(socket, !local_.absence.empty());
  } catch (const Unreachable& error) {
    drop_service(error);
  }
}

void Compiler::drop_service(const Error& cause) {
  service_.reset();
  service_problem_ = concat(cause.what(), "; ");
  log_line("cache", service_problem_ + "going on without it");
}

Compiled Compiler::compile(const wire::Request& request, cache::Headers& headers,
                           const std::function<void()>& meanwhile) {
  const auto time_limit = configured_time_limit();
  const auto ask = [&](Connection& connection) {
    connection.send(request, time_limit);
    meanwhile();
    return await_compile(connection, headers);
  };
  try {
    if (service_) return ask(*service_);
  } catch (const Unreachable& error) {
    drop_service(error);
  }
  try {
    process_ = Connection::start(local_);
  } catch (const Unreachable& error) {
    if (local_.absence.empty()) throw;
    throw NoCompiler(service_problem_, error.what());
  }
  return ask(*process_);
}

}  // namespace cruller::build
