/* Who is asking: IP addresses, and what a reverse proxy says of them. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_ADDRESS_H
#define ANEFLEET_AGGREGATOR_SERVER_ADDRESS_H

#include <netinet/in.h>
#include <stdint.h>
#include <sys/socket.h>

#include "common/base/error.h"

enum { ADDRESS_MAX_PROXIES = 16 };

/* IPv6, with IPv4 mapped into it as ::ffff:a.b.c.d. */
typedef struct {
    uint8_t bytes[16];
} Address;

typedef struct {
    char text[INET6_ADDRSTRLEN];
} AddressText;

typedef struct {
    Address addresses[ADDRESS_MAX_PROXIES];
    size_t count;
} Proxies;

Address address_of_socket(const struct sockaddr *socket_address);
AddressText address_format(const Address *address);

/* One numeric address in the first `size` bytes, with blanks allowed around it. */
MUST_CHECK bool address_parse(const char *text, size_t size, Address *address);

/* What the limits count as one client: an IPv4 address, or an IPv6 /56, since one household may be
 * given all of that (RFC 6177). */
Address address_client(const Address *address);

/* Addresses with commas between. Fails with `usage`. */
MUST_CHECK bool address_parse_proxies(const char *text, Proxies *proxies, Error *err);
bool address_is_proxy(const Proxies *proxies, const Address *address);

/* Where a request came from. Each proxy appends its own peer to X-Forwarded-For, so the header is
 * read from the right, and only for as long as one of our proxies wrote it. It may be NULL. */
Address address_origin(const Proxies *proxies, const Address *peer, const char *forwarded_for);

#endif
