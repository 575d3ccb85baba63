// A store that is a folder of any web server: GET reads a file, and PUT writes one.
#include <curl/curl.h>

#include "fleet/remote.h"
#include "fleet/statement.h"

namespace cruller::fleet {
namespace {

class HttpRemote : public Remote {
 public:
  explicit HttpRemote(Address address) : address_(std::move(address)) { curl_global_init(CURL_GLOBAL_DEFAULT); }

  std::optional<std::string> get(const std::string& name) const override {
    std::string body;
    const long status = exchange(name, std::nullopt, body);
    if (status == 404 || status == 410) return std::nullopt;
    if (status != 200) throw Fault(address_.url, " answers a GET with status ", status);
    return body;
  }

  void put(const std::string& name, std::string_view bytes) const override {
    std::string body;
    if (const long status = exchange(name, bytes, body); status / 100 != 2)
      throw Fault(address_.url, " answers a PUT with status ", status);
  }

 private:
  static size_t take(char* bytes, size_t, size_t count, void* into) {
    auto& body = *static_cast<std::string*>(into);
    if (count > largest_object - body.size()) return 0;
    body.append(bytes, count);
    return count;
  }

  /// Redirects are not followed: the store could send a box anywhere.
  long exchange(const std::string& name, std::optional<std::string_view> upload, std::string& body) const {
    const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> fields(
        curl_slist_append(nullptr, "Content-Type: application/octet-stream"), curl_slist_free_all);
    const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
    set(CURLOPT_URL, concat(address_.url, "/", name).c_str());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(address_.time_limit.count()));
    set(CURLOPT_MAXFILESIZE_LARGE, curl_off_t{largest_object});
    set(CURLOPT_WRITEFUNCTION, take);
    set(CURLOPT_WRITEDATA, &body);
    if (!address_.ca_file.empty()) set(CURLOPT_CAINFO, address_.ca_file.c_str());
    if (!address_.user.empty()) {
      set(CURLOPT_USERNAME, address_.user.c_str());
      set(CURLOPT_PASSWORD, address_.password.c_str());
    } else if (!address_.password.empty()) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, address_.password.c_str());
    }
    if (upload) {
      set(CURLOPT_CUSTOMREQUEST, "PUT");
      set(CURLOPT_HTTPHEADER, fields.get());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(upload->size()));
      set(CURLOPT_POSTFIELDS, upload->data());
    }
    const CURLcode result = curl_easy_perform(curl.get());
    if (!upload && (result == CURLE_FILESIZE_EXCEEDED || result == CURLE_WRITE_ERROR))
      throw TooLarge("it is larger than the limit of ", largest_object >> 20, " MiB");
    if (result != CURLE_OK) throw Fault("cannot use ", address_.url, ": ", curl_easy_strerror(result));
    long status = 0;
    curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
    return status;
  }

  const Address address_;
};

}  // namespace

std::unique_ptr<Remote> open_http(const Address& address) { return std::make_unique<HttpRemote>(address); }

}  // namespace cruller::fleet
