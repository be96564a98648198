/* A load client. Unlike wrk it sends each file exactly once, and insists on 201 for every one. */
#include <arpa/inet.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "aggregator/server/clock.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/bundle/bundle.h"
#include "tests/bench/helper/commands.h"

enum { MAX_CONNECTIONS = 1000, MAX_REPLY = 2048, PATIENCE_MS = 30000 };
enum { OPTION_PORT, OPTION_CONNECTIONS, OPTION_RATE };

static const CliOption options[] = {
    [OPTION_PORT] = {"port", "N", "the server's port on 127.0.0.1"},
    [OPTION_CONNECTIONS] = {"connections", "N", "uploads under way at once (64)"},
    [OPTION_RATE] = {"rate", "N", "start at most so many a second (no limit)"},
    {0},
};

typedef struct {
    int64_t sent_ns; /* 0 while it is idle */
    char reply[MAX_REPLY];
    size_t received;
} Line;

typedef struct {
    uint32_t port, connections, rate;
    VEC(Buf) requests;
    struct pollfd sockets[MAX_CONNECTIONS];
    Line lines[MAX_CONNECTIONS];
    size_t opened, sent, answered;
    int64_t started_ns;
    Buf log;
} Load;

static bool add_request(Load *load, const char *folder, const char *name, Buf *body, Error *err)
{
    enum { HEAD_ROOM = 128 };
    Buf *request = vec_push(&load->requests);
    Path path;

    if (!request)
        return error_no_memory(err);
    buf_clear(body);
    if (!path_format(&path, err, "%s/%s", folder, name) || !file_read(path.text, body, err))
        return false;
    *request = buf_new(HEAD_ROOM + body->size);
    buf_printf(request,
               "POST /v1/bundles HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %zu\r\n\r\n",
               body->size);
    buf_add(request, body->data, body->size);
    return buf_check(request, err);
}

static bool read_requests(Load *load, const char *folder, Error *err)
{
    Buf body = buf_new(BUNDLE_MAX_PACKED);
    FileNames names = {0};

    bool ok = file_list(folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = add_request(load, folder, names.items[i], &body, err);
    file_names_free(&names);
    buf_free(&body);
    return ok;
}

static bool open_sockets(Load *load, Error *err)
{
    const struct sockaddr_in server = {.sin_family = AF_INET,
                                       .sin_port = htons((uint16_t)load->port),
                                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};

    while (load->opened < load->connections) {
        const int fd = socket(AF_INET, SOCK_STREAM, 0);
        if (fd < 0)
            return error_errno(err, "no_connection", "cannot make a socket");
        load->sockets[load->opened++] = (struct pollfd){.fd = fd, .events = POLLIN};
        if (connect(fd, (const struct sockaddr *)&server, sizeof server) != 0)
            return error_errno(err, "no_connection", "cannot reach port %" PRIu32, load->port);
    }
    return true;
}

static bool one_is_due(const Load *load)
{
    return load->sent < load->requests.count &&
           (load->rate == 0 ||
            clock_now_ns() - load->started_ns >= (int64_t)load->sent * NS_PER_S / load->rate);
}

/* The connections take turns, since the server closes one that stays idle. */
static bool send_what_is_due(Load *load, Error *err)
{
    for (size_t turn = load->sent, end = turn + load->connections; turn < end; turn++) {
        const size_t i = turn % load->connections;
        if (load->lines[i].sent_ns || !one_is_due(load))
            continue;
        const Buf *request = &load->requests.items[load->sent++];
        load->lines[i].sent_ns = clock_now_ns();
        if (!file_write_all(load->sockets[i].fd, request->data, request->size))
            return error_errno(err, "no_connection", "cannot send an upload");
    }
    return true;
}

static bool is_whole(const Line *line)
{
    static const char length_name[] = "\r\nContent-Length:", head_end[] = "\r\n\r\n";
    const char *length = strstr(line->reply, length_name), *body = strstr(line->reply, head_end);

    return length && body &&
           strlen(body + strlen(head_end)) >= strtoul(length + strlen(length_name), NULL, 10);
}

static bool receive(Load *load, Line *line, int fd, Error *err)
{
    const ssize_t size = read(fd, line->reply + line->received, MAX_REPLY - 1 - line->received);

    if (size <= 0)
        return error_set(err, "no_connection", "the server closed a connection");
    line->received += (size_t)size;
    line->reply[line->received] = '\0';
    if (!is_whole(line))
        return true;
    if (!text_starts_with(line->reply, "HTTP/1.1 201 "))
        return error_set(err, "refused", "an upload got %.12s: %.200s", line->reply,
                         text_or(strchr(line->reply, '{'), ""));
    buf_printf(&load->log, "%" PRId64 " %" PRId64 "\n", line->sent_ns, clock_now_ns());
    line->sent_ns = 0;
    line->received = 0;
    load->answered++;
    return true;
}

static bool exchange(Load *load, Error *err)
{
    int64_t heard_ns = load->started_ns = clock_now_ns();

    while (load->answered < load->requests.count) {
        if (!send_what_is_due(load, err))
            return false;
        if (poll(load->sockets, load->connections, load->rate ? 1 : PATIENCE_MS) > 0)
            heard_ns = clock_now_ns();
        else if (clock_now_ns() - heard_ns >= PATIENCE_MS * NS_PER_MS)
            return error_set(err, "no_connection", "the server has stopped answering");
        for (size_t i = 0; i < load->connections; i++)
            if (load->sockets[i].revents &&
                !receive(load, &load->lines[i], load->sockets[i].fd, err))
                return false;
    }
    return true;
}

static void load_free(Load *load)
{
    while (load->opened > 0)
        close(load->sockets[--load->opened].fd);
    for (size_t i = 0; i < load->requests.count; i++)
        buf_free(&load->requests.items[i]);
    vec_free(&load->requests);
    buf_free(&load->log);
    free(load);
}

static CliStatus run(const CliArgs *args, Error *err)
{
    if (args->operand_count != 1)
        return cli_status(error_set(err, ERROR_USAGE, "give one folder of bundles"));
    Load *load = calloc(1, sizeof *load);
    if (!load)
        return cli_status(error_no_memory(err));
    load->connections = 64;
    load->log = buf_new(KIB * MIB);
    signal(SIGPIPE, SIG_IGN);

    const bool ok =
        cli_require(args, OPTION_PORT, err) &&
        cli_uint(args, OPTION_PORT, 1, UINT16_MAX, &load->port, err) &&
        cli_uint(args, OPTION_CONNECTIONS, 1, MAX_CONNECTIONS, &load->connections, err) &&
        cli_uint(args, OPTION_RATE, 1, UINT32_MAX, &load->rate, err) &&
        read_requests(load, args->operands[0], err) && open_sockets(load, err) &&
        exchange(load, err) && file_print(stdout, &load->log, err);
    load_free(load);
    return cli_status(ok);
}

const CliCommand command_upload = {
    .name = "upload",
    .operands = "DIR",
    .summary = "upload a folder of bundles to a server on loopback",
    .description = "Prints a line for each receipt, in order of arrival: when the upload was sent "
                   "and when the receipt came, in nanoseconds on the monotonic clock.",
    .options = options,
    .run = run,
};
