#include "support/workload.h"

#include <cmath>
#include <cstring>
#include <iterator>
#include <map>
#include <random>
#include <sstream>

namespace cruller::test {
namespace {

struct Element {
  size_t size;
  bool is_float;
  void (*write)(char* to, double value);
  long double (*read)(const char* from);
};

template <class T>
Element element() {
  return {sizeof(T), std::is_floating_point_v<T>,
          [](char* to, double value) {
            const T typed = static_cast<T>(value);
            std::memcpy(to, &typed, sizeof typed);
          },
          [](const char* from) -> long double {
            T typed;
            std::memcpy(&typed, from, sizeof typed);
            return typed;
          }};
}

template <class Value>
const Value& look_up(const std::map<std::string, Value>& table, const std::string& name) {
  if (!table.contains(name)) throw std::runtime_error("a workload's header has the unknown word " + name);
  return table.at(name);
}

const Element& element_named(const std::string& name) {
  static const std::map<std::string, Element> elements = {{"char", element<int8_t>()},
                                                          {"uchar", element<uint8_t>()},
                                                          {"short", element<int16_t>()},
                                                          {"ushort", element<uint16_t>()},
                                                          {"int", element<int32_t>()},
                                                          {"uint", element<uint32_t>()},
                                                          {"long", element<int64_t>()},
                                                          {"ulong", element<uint64_t>()},
                                                          {"float", element<float>()},
                                                          {"UNORM_INT8", element<uint8_t>()},
                                                          {"UNSIGNED_INT8", element<uint8_t>()},
                                                          {"UNORM_INT16", element<uint16_t>()},
                                                          {"UNSIGNED_INT16", element<uint16_t>()},
                                                          {"FLOAT", element<float>()}};
  return look_up(elements, name);
}

size_t product(const std::string& text) {
  const size_t star = text.find('*');
  return std::stoull(text) * (star == std::string::npos ? 1 : product(text.substr(star + 1)));
}

std::vector<char> random_values(const Element& type, size_t count, size_t limit, unsigned seed, size_t period) {
  std::vector<char> bytes(count * type.size);
  std::mt19937_64 random(seed);
  const size_t fresh = std::min(count, period) * type.size;
  for (char* at = bytes.data(); at != bytes.data() + fresh; at += type.size) {
    const uint64_t bits = limit ? random() % limit : random();
    std::memcpy(at, &bits, type.size);
    if (type.is_float) type.write(at, static_cast<double>(random() >> 40) / (1 << 24));
  }
  for (size_t at = fresh; at < bytes.size(); at += fresh)
    std::memcpy(&bytes[at], bytes.data(), std::min(fresh, bytes.size() - at));
  return bytes;
}

Mem make_image(const Session& session, const std::vector<std::string>& words, unsigned seed, size_t period) {
  static const std::map<std::string, std::pair<cl_channel_order, size_t>> orders = {
      {"R", {CL_R, 1}}, {"RG", {CL_RG, 2}}, {"RGBA", {CL_RGBA, 4}}, {"BGRA", {CL_BGRA, 4}}};
  static const std::map<std::string, cl_channel_type> types = {{"UNORM_INT8", CL_UNORM_INT8},
                                                               {"UNORM_INT16", CL_UNORM_INT16},
                                                               {"UNSIGNED_INT8", CL_UNSIGNED_INT8},
                                                               {"UNSIGNED_INT16", CL_UNSIGNED_INT16},
                                                               {"FLOAT", CL_FLOAT}};
  const auto [order, channels] = look_up(orders, words.at(1));
  const size_t width = product(words.at(3)), height = product(words.at(4));
  std::vector<char> pixels = random_values(element_named(words[2]), width * height * channels, 0, seed, period);
  if (words[0] == "image_out") pixels.assign(pixels.size(), 0);
  return session.image({order, look_up(types, words[2])}, width, height, pixels.data());
}

Mem make_buffer(const Session& session, const std::vector<std::string>& words, unsigned seed, size_t period) {
  const Element& type = element_named(words.at(1));
  const size_t count = product(words.at(2));
  if (words[0] == "out") return session.buffer(std::vector<char>(count * type.size));
  return session.buffer(random_values(type, count, words.size() > 3 ? product(words[3]) : 0, seed, period));
}

}  // namespace

Workload::Workload(std::string source) : source_(std::move(source)) {
  const std::map<std::string, std::vector<size_t>*> sizes = {
      {"global:", &grid_.global}, {"group:", &grid_.group}, {"offset:", &grid_.offset}};
  std::istringstream lines(source_);
  for (std::string line; std::getline(lines, line) && line.starts_with("//");) {
    std::istringstream stream(line.substr(2));
    std::string key;
    stream >> key;
    const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
    if (key == "arg:") args_.push_back(words);
    if (key == "options:") options_ = line.substr(line.find(':') + 1);
    if (key == "tolerance:") {
      tolerance_ = std::stod(words.at(0));
      outliers_ = words.size() > 1 ? std::stod(words[1]) : 0;
    }
    if (!sizes.contains(key)) continue;
    for (const std::string& word : words) sizes.at(key)->push_back(product(word));
  }
  if (grid_.global.empty()) throw std::runtime_error("a workload needs a line such as `// global: 1024`");
}

size_t Workload::shrink(size_t items) {
  size_t slice = 1;
  for (size_t i = 0; i + 1 < grid_.global.size(); ++i) slice *= grid_.global[i];
  const size_t step = grid_.group.empty() ? 1 : grid_.group.back();
  grid_.global.back() = std::min(grid_.global.back(), (items + slice * step - 1) / (slice * step) * step);
  period_ = 10'007;
  return slice * grid_.global.back();
}

Workload::Prepared Workload::prepare(const Session& session, const std::string& more_options) const {
  return bind(session, session.kernel(source_, "run", options_ + " " + more_options));
}

Workload::Prepared Workload::bind(const Session& session, cl_kernel kernel) const {
  check(clRetainKernel(kernel));
  Prepared prepared{session, own(kernel), {}, {}};
  for (cl_uint i = 0; i < args_.size(); ++i) {
    const std::vector<std::string>& words = args_[i];
    const std::string& kind = words.at(0);
    if (kind == "local") {
      check(Session::set_arg(prepared.kernel, i, Local{product(words.at(1))}));
    } else if (kind == "in" || kind == "out" || kind.starts_with("image_")) {
      const Mem memory = (kind.starts_with("image_") ? make_image : make_buffer)(session, words, i, period_);
      (kind.ends_with("out") ? prepared.outputs : prepared.inputs).push_back(memory);
      check(Session::set_arg(prepared.kernel, i, memory));
    } else {
      const Element& type = element_named(kind);
      char value[sizeof(uint64_t)];
      type.write(value, words.at(1).find('*') == std::string::npos ? std::stod(words[1]) : product(words[1]));
      check(clSetKernelArg(prepared.kernel, i, type.size, value));
    }
  }
  return prepared;
}

Workload::Outputs Workload::Prepared::read() const {
  Outputs values;
  for (const Mem& output : outputs) values.push_back(session.read<char>(output));
  return values;
}

Workload::Outputs Workload::run(const Session& session, const std::string& more_options) const {
  const Prepared prepared = prepare(session, more_options);
  check(session.enqueue(prepared.kernel, grid_));
  return prepared.read();
}

std::string Workload::difference(const Outputs& actual, const Outputs& expected) const {
  size_t output = 0;
  for (const std::vector<std::string>& words : args_) {
    if (!words[0].ends_with("out")) continue;
    const Element& type = element_named(words[words[0] == "out" ? 1 : 2]);
    const std::vector<char>&ours = actual.at(output), &theirs = expected.at(output);
    ++output;
    if (ours == theirs) continue;
    if (ours.size() != theirs.size()) return "output " + std::to_string(output) + " has the wrong size";
    const size_t count = ours.size() / type.size;
    size_t wrong = 0;
    for (size_t i = 0; i < count; ++i) {
      const long double a = type.read(&ours[i * type.size]), b = type.read(&theirs[i * type.size]);
      const long double allowed = tolerance_ * (type.is_float ? std::max(1.0L, std::abs(b)) : 1);
      if (a == b || std::abs(a - b) <= allowed || (std::isnan(a) && std::isnan(b)) || ++wrong <= outliers_ * count)
        continue;
      return "element " + std::to_string(i) + " of output " + std::to_string(output) + " is " + std::to_string(a) +
             ", not " + std::to_string(b);
    }
  }
  return {};
}

}  // namespace cruller::test
