#include "aggregator/server/address.h"

#include <arpa/inet.h>
#include <string.h>

enum { IPV6_CLIENT_BYTES = 56 / 8 };

static const uint8_t ipv4_prefix[12] = {[10] = 0xff, [11] = 0xff};

static Address from_ipv4(const struct in_addr *ipv4)
{
    Address address;

    memcpy(address.bytes, ipv4_prefix, sizeof ipv4_prefix);
    memcpy(address.bytes + sizeof ipv4_prefix, ipv4, sizeof *ipv4);
    return address;
}

static bool is_ipv4(const Address *address)
{
    return memcmp(address->bytes, ipv4_prefix, sizeof ipv4_prefix) == 0;
}

Address address_of_socket(const struct sockaddr *socket_address)
{
    const void *any = socket_address;
    Address address = {0};

    if (socket_address->sa_family == AF_INET)
        return from_ipv4(&((const struct sockaddr_in *)any)->sin_addr);
    if (socket_address->sa_family == AF_INET6)
        memcpy(address.bytes, &((const struct sockaddr_in6 *)any)->sin6_addr, sizeof address.bytes);
    return address;
}

AddressText address_format(const Address *address)
{
    AddressText out = {""};

    if (is_ipv4(address))
        inet_ntop(AF_INET, address->bytes + sizeof ipv4_prefix, out.text, sizeof out.text);
    else
        inet_ntop(AF_INET6, address->bytes, out.text, sizeof out.text);
    return out;
}

bool address_parse(const char *text, size_t size, Address *address)
{
    AddressText word = {""};
    struct in_addr ipv4;

    for (; size > 0 && *text == ' '; size--)
        text++;
    while (size > 0 && text[size - 1] == ' ')
        size--;
    if (size >= sizeof word.text)
        return false;
    memcpy(word.text, text, size);

    if (inet_pton(AF_INET, word.text, &ipv4) != 1)
        return inet_pton(AF_INET6, word.text, address->bytes) == 1;
    *address = from_ipv4(&ipv4);
    return true;
}

Address address_client(const Address *address)
{
    Address client = *address;

    if (!is_ipv4(address))
        memset(client.bytes + IPV6_CLIENT_BYTES, 0, sizeof client.bytes - IPV6_CLIENT_BYTES);
    return client;
}

bool address_parse_proxies(const char *text, Proxies *proxies, Error *err)
{
    for (proxies->count = 0; proxies->count < ADDRESS_MAX_PROXIES;) {
        const size_t size = strcspn(text, ",");

        if (!address_parse(text, size, &proxies->addresses[proxies->count++]))
            return error_set(err, ERROR_USAGE,
                             "a proxy is a numeric address such as 127.0.0.1, not \"%.*s\"",
                             (int)size, text);
        if (!text[size])
            return true;
        text += size + 1;
    }
    return error_set(err, ERROR_USAGE, "there can be at most %d proxies", ADDRESS_MAX_PROXIES);
}

bool address_is_proxy(const Proxies *proxies, const Address *address)
{
    for (size_t i = 0; i < proxies->count; i++)
        if (memcmp(&proxies->addresses[i], address, sizeof *address) == 0)
            return true;
    return false;
}

Address address_origin(const Proxies *proxies, const Address *peer, const char *forwarded_for)
{
    Address origin = *peer;
    size_t end = forwarded_for ? strlen(forwarded_for) : 0;

    while (end > 0 && address_is_proxy(proxies, &origin)) {
        size_t start = end;
        Address earlier;

        while (start > 0 && forwarded_for[start - 1] != ',')
            start--;
        if (!address_parse(forwarded_for + start, end - start, &earlier))
            break;
        origin = earlier;
        end = start > 0 ? start - 1 : 0;
    }
    return origin;
}
