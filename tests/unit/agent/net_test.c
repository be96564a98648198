/* Nothing here opens a socket. */
#define CURL_DISABLE_DEPRECATION
#include <criterion/criterion.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "agent/net/api_client.h"
#include "agent/net/libcurl.h"

static const char *outcome(const char *text)
{
    static Error err;
    Url url;

    if (!url_parse(&url, text, &err))
        return err.code;
    return url.loopback ? "loopback" : "remote";
}

static void expect_all(const char *wanted, const char *const texts[])
{
    for (; *texts; texts++)
        cr_expect_str_eq(outcome(*texts), wanted, "%s gave %s", *texts, outcome(*texts));
}

#define EXPECT_ALL(wanted, ...) expect_all(wanted, (const char *const[]){__VA_ARGS__, NULL})

Test(url, https_goes_anywhere)
{
    EXPECT_ALL("remote", "https://example.org", "HTTPS://Example.org:8443/a/b?c=d",
               "https://192.0.2.1/", "https://[2001:db8::1]:443/");
}

Test(url, plain_http_goes_to_loopback)
{
    EXPECT_ALL("loopback", "http://localhost", "http://LocalHost:8080/x", "http://127.0.0.1:1",
               "http://127.255.0.9/", "http://[::1]:8080");
}

Test(url, plain_http_goes_nowhere_else)
{
    EXPECT_ALL("insecure_url", "http://example.org", "http://localhost.example.org",
               "http://127.0.0.1.example.org", "http://127.0.0.256", "http://1270.0.0.1",
               "http://127.0.0.01", "http://127.0.0", "http://0.0.0.0", "http://[::11]",
               "http://example.org/127.0.0.1");
}

Test(url, what_could_be_read_two_ways_is_refused)
{
    EXPECT_ALL("bad_url", "", "example.org", "file:///x", "ftp://example.org", "https://",
               "http://localhost@example.org", "http://localhost:80@example.org",
               "http://localhost\\@example.org", "http://localhost#@example.org",
               "http://localhost%2eexample.org", "https://example.org:65536",
               "https://example.org:", "https://example.org:99999999999", "https://[::1",
               "https://example.org/a b", "https://example.org/\r\nX: y", "https://example.org/é");
}

Test(url, a_long_one_is_refused_and_not_cut)
{
    char text[URL_CAPACITY + 1] = "https://example.org/";

    memset(text + strlen(text), 'a', URL_CAPACITY - strlen(text));
    cr_expect_str_eq(outcome(text), "bad_url");
}

Test(url, joining_keeps_a_path_prefix)
{
    Url base, url;
    Error err;

    cr_assert(url_parse(&base, "https://example.org/fleet//", &err));
    cr_assert(url_join(&url, &base, API_BUNDLES, &err));
    cr_expect_str_eq(url.text, "https://example.org/fleet/v1/bundles");
}

Test(server, the_option_wins_over_the_environment_and_there_is_no_default)
{
    ApiClient server;
    Error err;

    unsetenv("ANEFLEET_SERVER");
    cr_expect(api_client_choose(&server, NULL, &err) && !server.known);
    setenv("ANEFLEET_SERVER", "https://a.example.org", 1);
    cr_assert(api_client_choose(&server, NULL, &err));
    cr_expect_str_eq(server.url.text, "https://a.example.org");
    cr_assert(api_client_choose(&server, "https://b.example.org", &err));
    cr_expect_str_eq(server.url.text, "https://b.example.org");
    cr_expect(!api_client_choose(&server, "http://example.org", &err) &&
              error_is(&err, ERROR_USAGE));
    cr_expect(!api_client_choose(&server, "https://example.org/?a", &err));
}

#define SAME(prefix, name) cr_expect_eq((long)LIBCURL_##name, (long)prefix##name, #name)

Test(libcurl, our_numbers_are_those_of_its_header)
{
    SAME(CURLOPT_, TIMEOUT);
    SAME(CURLOPT_, FOLLOWLOCATION);
    SAME(CURLOPT_, POSTFIELDSIZE);
    SAME(CURLOPT_, MAXREDIRS);
    SAME(CURLOPT_, CONNECTTIMEOUT);
    SAME(CURLOPT_, REDIR_PROTOCOLS);
    SAME(CURLOPT_, WRITEDATA);
    SAME(CURLOPT_, URL);
    SAME(CURLOPT_, PROXY);
    SAME(CURLOPT_, ERRORBUFFER);
    SAME(CURLOPT_, POSTFIELDS);
    SAME(CURLOPT_, USERAGENT);
    SAME(CURLOPT_, HTTPHEADER);
    SAME(CURLOPT_, CAINFO);
    SAME(CURLOPT_, WRITEFUNCTION);
    SAME(CURLINFO_, RESPONSE_CODE);
    SAME(CURLINFO_, RETRY_AFTER);
    SAME(CURLE_, OK);
    SAME(CURLE_, PEER_FAILED_VERIFICATION);
    SAME(CURLE_, SSL_CACERT_BADFILE);
    SAME(CURL_, ERROR_SIZE);
    SAME(CURL, PROTO_HTTPS);
}
