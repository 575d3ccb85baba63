#include "jit/frontend/source_files.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <map>

namespace cruller::jit {
namespace {

namespace vfs = llvm::vfs;
namespace fs = llvm::sys::fs;

std::string without_dots(llvm::StringRef path, bool parents_too) {
  llvm::SmallString<128> plain(path);
  llvm::sys::path::remove_dots(plain, parents_too);
  return plain.str().str();
}

/// Windows editors save "Unicode" as UTF-16, which Clang refuses. With no mark, its ASCII shows as alternate zeros.
void convert_utf16(std::string& text, const std::string& path, std::string& log) {
  if (text.size() >= 4 && !text[0] == !text[2] && !text[1] == !text[3] && !text[0] != !text[1]) {
    text.insert(0, text[0] ? "\xff\xfe" : "\xfe\xff");
  }
  if (!llvm::hasUTF16ByteOrderMark({text.data(), text.size()})) return;
  if (text.size() < 4) {
    text = "#error this source is UTF-16, and was cut at its first zero byte; pass its length, or save it as UTF-8\n";
    return;
  }
  text.resize((text.size() + 1) & ~size_t{1});  // The zeros that end a source were dropped.
  std::string converted;
  if (llvm::convertUTF16ToUTF8String(llvm::ArrayRef<char>(text.data(), text.size()), converted)) {
    text = std::move(converted);
  } else {
    log += concat("note: ", path, " starts as UTF-16 but is not valid; save it as UTF-8\n");
  }
}

/// Clang would answer a file of another kind with a hundred kilobytes of complaints.
void make_readable(std::string& text, const std::string& path, std::string& log) {
  convert_utf16(text, path, log);
  const size_t controls = std::ranges::count_if(text, [](char c) { return c > 0 && c < '\t'; });
  if (controls >= 8 && text.find('\0') != std::string::npos) text = "#error this is binary data, not OpenCL C\n";
}

vfs::Status file_status(const llvm::Twine& path, llvm::StringRef identity, size_t size, fs::file_type type) {
  return {path,        fs::UniqueID(static_cast<uint64_t>(type), llvm::xxh3_64bits(identity)), {}, 0, 0, size, type,
          fs::all_read};
}

class SourceFile : public vfs::File {
 public:
  SourceFile(const std::string& path, const std::string& text) : path_(path), text_(text) {}

  llvm::ErrorOr<vfs::Status> status() override {
    // Inodes are not known here, and must not matter to a cached result. As in GCC, `#pragma once` goes by content.
    const bool once = text_.find("pragma once") != std::string::npos;
    const std::string identity = once ? llvm::sys::path::filename(path_).str() + text_ : without_dots(path_, false);
    return file_status(path_, identity, text_.size(), fs::file_type::regular_file);
  }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine&, int64_t, bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, path_);
  }
  std::error_code close() override { return {}; }

 private:
  std::string path_;
  const std::string& text_;
};

class SourceFiles : public vfs::FileSystem {
 public:
  SourceFiles(const wire::FileSource& files, std::string& log) : files_(files), log_(log) {}

  void add(const std::string& path, std::string text) {
    make_readable(text, path, log_);
    given_.emplace(without_dots(path, true), std::move(text));
  }

  /// Clang opens files, and asks only about folders. All of those exist, so that a build depends on files alone.
  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    return file_status(path, without_dots(path.str(), false), 0, fs::file_type::directory_file);
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& name) override {
    const std::string path = name.str();
    if (const auto given = given_.find(without_dots(path, true)); given != given_.end()) {
      return std::make_unique<SourceFile>(path, given->second);
    }
    const auto [asked, is_new] = asked_.try_emplace(without_dots(path, false));
    std::optional<std::string>& text = asked->second;
    if (is_new) text = files_(asked->first);
    if (!text) return std::make_error_code(std::errc::no_such_file_or_directory);
    if (is_new) make_readable(*text, path, log_);
    return std::make_unique<SourceFile>(path, *text);
  }

  vfs::directory_iterator dir_begin(const llvm::Twine&, std::error_code&) override { return {}; }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine&) override { return {}; }
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return std::string("/"); }

 private:
  const wire::FileSource& files_;
  std::string& log_;
  std::map<std::string, std::string> given_;
  std::map<std::string, std::optional<std::string>> asked_;
};

}  // namespace

std::string source_path(const wire::Request& request) {
  if (request.source_name.empty()) return "<source>";
  return concat(request.source_name.starts_with('-') ? "./" : "", request.source_name);
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem> make_source_files(const wire::Request& request, std::string prelude,
                                                            const wire::FileSource& files, std::string& log) {
  auto all = llvm::makeIntrusiveRefCnt<SourceFiles>(files, log);
  all->add(prelude_path, std::move(prelude));
  all->add(source_path(request), request.source);
  for (const wire::NamedText& header : request.headers) all->add(header.name, header.text);
  return all;
}

}  // namespace cruller::jit
