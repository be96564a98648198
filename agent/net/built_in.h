/* The addresses that a release was made with. Each is "" in any other build. They have a file of
 * their own so that a release for other addresses compiles nothing else again. */
#ifndef ANEFLEET_AGENT_NET_BUILT_IN_H
#define ANEFLEET_AGENT_NET_BUILT_IN_H

extern const char built_in_server[], built_in_repository[], built_in_site[];

#endif
