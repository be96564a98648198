#include "aggregator/server/listener.h"

#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "aggregator/server/address.h"
#include "common/base/text.h"

enum { HOST_CAPACITY = 256, BACKLOG = 4096 };

static bool resolve(const char *where, struct addrinfo **found, Error *err)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    const char *colon = strrchr(where, ':');
    const bool bracketed = colon && *where == '[' && colon[-1] == ']';
    const int length = !colon ? 0 : (int)(colon - where) - (bracketed ? 2 : 0);
    char host[HOST_CAPACITY];
    uint64_t port;

    if (length <= 0 || length >= HOST_CAPACITY || !text_to_uint(colon + 1, UINT16_MAX, &port))
        return error_set(err, ERROR_USAGE,
                         "--listen takes HOST:PORT, such as 127.0.0.1:8080 or [::]:8080, not "
                         "\"%.100s\"",
                         where);
    snprintf(host, sizeof host, "%.*s", length, where + bracketed);

    const int status = getaddrinfo(host, colon + 1, &hints, found);
    return status == 0 ||
           error_set(err, "cannot_listen", "cannot find %s: %s", host, gai_strerror(status));
}

static bool bind_to(Listener *listener, const struct addrinfo *address)
{
    const int on = 1;
    const int fd = listener->fd = socket(address->ai_family, SOCK_STREAM, 0);

    /* Without SO_REUSEADDR, a restart would have to wait for the old connections to expire. */
    return fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           fcntl(fd, F_SETFL, O_NONBLOCK) == 0 &&
           bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, BACKLOG) == 0;
}

static bool write_url(Listener *listener)
{
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    } bound = {0};
    socklen_t size = sizeof bound;

    if (getsockname(listener->fd, &bound.any, &size) != 0)
        return false;

    const Address address = address_of_socket(&bound.any);
    const AddressText host = address_format(&address);
    const int port =
        ntohs(bound.any.sa_family == AF_INET ? bound.ipv4.sin_port : bound.ipv6.sin6_port);
    snprintf(listener->url, sizeof listener->url,
             strchr(host.text, ':') ? "http://[%s]:%d" : "http://%s:%d", host.text, port);
    return true;
}

bool listener_open(Listener *listener, const char *where, Error *err)
{
    struct addrinfo *found;

    listener->fd = -1;
    if (!resolve(where, &found, err))
        return false;
    const bool ok = (bind_to(listener, found) && write_url(listener)) ||
                    error_errno(err, "cannot_listen", "cannot listen on %s", where);
    freeaddrinfo(found);
    return ok;
}

void listener_close(Listener *listener)
{
    if (listener->fd >= 0)
        close(listener->fd);
    listener->fd = -1;
}
