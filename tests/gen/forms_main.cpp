// gen_forms CHIP FILE...: prints the forms of the instructions in files of machine code, each once.
#include <cstdio>

#include "sim/eu/forms.h"
#include "support/folders.h"

int main(int argc, char** argv) try {
  using namespace cruller;
  const sim::Chip* chip = argc > 1 ? sim::find_chip(argv[1]) : nullptr;
  if (!chip) throw std::runtime_error("the first argument must name a chip");
  std::set<std::string> forms;
  for (const char* path : std::span(argv + 2, argv + argc)) {
    const std::string code = test::read_file(path);
    forms.merge(sim::forms_in({reinterpret_cast<const uint8_t*>(code.data()), code.size()}, *chip, true));
  }
  for (const std::string& form : forms) std::puts(form.c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gen_forms: %s\n", error.what());
  return 1;
}
