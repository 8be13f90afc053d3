// SPDX-License-Identifier: 0BSD
/* Reads what a stopped process passed to a call, whichever back end stopped it. */
#pragma once

#include <sys/types.h>

#include "probes/trace/calls.h"

/* Under a filter, the functions here each fork once to ask it. After this, none does. */
void tracee_prepare(void);
/* False if one of our own filters would kill us for calling ptrace. */
bool tracee_can_be_traced(void);

/* pidfd_open(), unless one of our own filters would kill us for it. -1 if there is none. */
int tracee_pidfd_open(pid_t pid);

/* Returns how many bytes could be read, from the start. */
size_t tracee_read(pid_t tid, uint64_t address, void *out, size_t size);
/* A string of at most PATH_MAX bytes, or NULL. */
char *tracee_read_string(pid_t tid, uint64_t address);

/* Fills in the name, the arguments, and whatever the call's shape points to. Paths stay as they
 * were given. What cannot be read stays NULL. Release `out` with attempt_free(). */
void tracee_decode(pid_t tid, const char *call, bool compat, const uint64_t args[static 6],
		   struct attempt *out);

/* Opens the thread's folder in /proc, even if that procfs numbers processes differently than we
 * do. -1 if there is none. */
int tracee_dir_open(pid_t tid);
/* What the descriptor (or AT_FDCWD) points to: a path as the process would spell it, or text such
 * as "pipe:[7]". NULL if it cannot be read or lies outside the process's root. */
char *tracee_fd_path(int pid_dir, int fd);
/* `path` made absolute in the process's own view, without following links; or NULL. An empty or
 * NULL path means the directory descriptor itself. */
char *tracee_resolve(int pid_dir, int directory, const char *path);
/* The protocol behind a socket: "TCP", "UDPv6", "NETLINK", "UNIX-STREAM". False if it is none. */
bool tracee_socket_protocol(int pid_dir, int fd, char out[static 32]);
