#include "fleet/remote.h"

#include <curl/curl.h>

#include <algorithm>

#include "common/text.h"

namespace cruller::fleet {

Address::Address(const std::string& text, std::string its_password) : password(std::move(its_password)) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parts(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* found = nullptr;
    std::string value = curl_url_get(parts.get(), which, &found, flags) == CURLUE_OK ? found : "";
    curl_free(found);
    return value;
  };
  if (curl_url_set(parts.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK)
    throw Error("the store's URL is not of the form redis://HOST:PORT/DB or https://HOST/FOLDER");
  if (!part(CURLUPART_PASSWORD).empty() || !part(CURLUPART_QUERY).empty() || !part(CURLUPART_FRAGMENT).empty()) {
    throw Error(
        "the store's URL must hold no password or query, since every user can read a command line; "
        "give --password-file, or set CRULLER_REMOTE_PASSWORD");
  }
  scheme = part(CURLUPART_SCHEME) == "valkey" ? "redis" : part(CURLUPART_SCHEME);
  if (!is_redis() && scheme != "http" && scheme != "https")
    throw Error(
        "a store's URL starts with redis://, valkey://, http:// or https://. For Redis over TLS, use a local tunnel");
  user = part(CURLUPART_USER, CURLU_URLDECODE);
  curl_url_set(parts.get(), CURLUPART_USER, nullptr, 0);
  url = part(CURLUPART_URL);
  url.resize(url.find_last_not_of('/') + 1);
  host = part(CURLUPART_HOST);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  if (!is_redis()) return;
  port = part(CURLUPART_PORT).empty() ? 6379 : std::stoi(part(CURLUPART_PORT));
  database = part(CURLUPART_PATH);
  std::erase(database, '/');
  if (database.find_first_not_of("0123456789") != std::string::npos)
    throw Error("the path of a Redis URL is the number of a database");
}

std::string Address::quote(std::string_view words) const {
  if (!password.empty() && words.find(password) != words.npos) return "(words that hold the password)";
  std::string text(words.substr(0, 200));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

std::unique_ptr<Remote> Remote::open(const Address& address) {
  return address.is_redis() ? open_redis(address) : open_http(address);
}

}  // namespace cruller::fleet
