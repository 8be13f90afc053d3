// SPDX-License-Identifier: 0BSD
/* What a socket descriptor is: from a borrowed copy where that is allowed, else from /proc/net. */
#include "probes/state/sockets.h"

#include <arpa/inet.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"

/* By the name in a socket's system.sockprotoname attribute. */
static const struct protocol {
	const char *kernel_name, *table;
	size_t inode_column;
} protocols[] = {
	{ "UNIX", "unix", 6 },	  { "UNIX-STREAM", "unix", 6 }, { "TCP", "tcp", 9 },
	{ "TCPv6", "tcp6", 9 },	  { "UDP", "udp", 9 },		{ "UDPv6", "udp6", 9 },
	{ "RAW", "raw", 9 },	  { "RAWv6", "raw6", 9 },	{ "PING", "icmp", 9 },
	{ "PINGv6", "icmp6", 9 }, { "NETLINK", "netlink", 9 },	{ "PACKET", "packet", 8 },
};

static void add_inet(struct strbuf *text, int family, const void *address, unsigned port)
{
	char name[INET6_ADDRSTRLEN] = "?";

	inet_ntop(family, address, name, sizeof(name));
	strbuf_printf(text, family == AF_INET ? "%s:%u" : "[%s]:%u", name, port);
}

/* The kernel prints an address as 32-bit words in host order: "0100007F:0050". */
static void add_column(struct strbuf *text, const char *column)
{
	size_t digits = strcspn(column, ":");
	uint32_t words[4] = { 0 };

	for (size_t i = 0; i < 4 && i * 8 < digits; i++)
		sscanf(column + i * 8, "%8x", &words[i]);
	add_inet(text, digits > 8 ? AF_INET6 : AF_INET, words,
		 column[digits] ? strtoul(column + digits + 1, NULL, 16) : 0);
}

char *socket_row_parse(const char *table, const char *line, uint64_t *inode)
{
	const struct protocol *protocol = protocols;
	auto_strlist struct strlist columns = { 0 };
	struct strbuf text = { 0 };

	while (protocol < protocols + ARRAY_LEN(protocols) && !text_equal(protocol->table, table))
		protocol++;
	strlist_split(&columns, line, " ");
	if (protocol == protocols + ARRAY_LEN(protocols) ||
	    columns.count <= protocol->inode_column ||
	    !text_to_u64(columns.items[protocol->inode_column], inode))
		return NULL;

	strbuf_puts(&text, table);
	if (text_equal(table, "unix")) {
		for (size_t i = protocol->inode_column + 1; i < columns.count; i++)
			strbuf_join(&text, " ", columns.items[i]);
		if (text_equal(columns.items[5], "03"))
			strbuf_puts(&text, " -> a peer that cannot be named from here");
		else if (text_equal(columns.items[3], "00010000"))
			strbuf_puts(&text, " listening");
	} else if (strchr(columns.items[1], ':')) {
		strbuf_puts(&text, " ");
		add_column(&text, columns.items[1]);
		if (text_equal(columns.items[3], "0A")) {
			strbuf_puts(&text, " listening");
		} else if (!text_ends(columns.items[2], ":0000")) {
			strbuf_puts(&text, " -> ");
			add_column(&text, columns.items[2]);
		}
	}
	return strbuf_take(&text);
}

static void load_table(struct socket_tables *tables, const struct network_window *window,
		       const char *table)
{
	auto_free char *key = xasprintf("%s %llu", table, (unsigned long long)window->network);
	auto_free char *path = xasprintf("net/%s", table);
	auto_strbuf struct strbuf text = { 0 };
	size_t unused;

	if (index_find(&tables->loaded, key, strlen(key), &unused) ||
	    file_read(window->pid_dir, path, 256 * MIB, &text, NULL) < 0)
		return;
	index_add(&tables->loaded, key, strlen(key), 0);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		uint64_t row_key[2] = { window->network };
		auto_free char *row = socket_row_parse(table, line, &row_key[1]);

		if (!row)
			continue;
		index_add(&tables->rows, row_key, sizeof(row_key), tables->texts.count);
		strlist_add(&tables->texts, row);
	}
}

static const char *look_up(struct socket_tables *tables, const struct socket_holder *holder,
			   const char *table, struct descriptor *socket)
{
	/* From the outside in: a Unix socket's name can hold a newline, and so forge a row. */
	for (size_t i = holder->window_count, row; i--;) {
		const struct network_window *window = &holder->windows[i];
		uint64_t key[2] = { window->network, socket->inode };

		if (!window->network)
			continue;
		load_table(tables, window, table);
		if (index_find(&tables->rows, key, sizeof(key), &row)) {
			socket->network = window->network;
			return tables->texts.items[row];
		}
	}
	return NULL;
}

/* Adds `before` and the address, unless the socket has none. */
static void add_address(struct strbuf *text, const char *before, int fd, bool of_peer)
{
	union {
		struct sockaddr any;
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
		char terminated[sizeof(struct sockaddr_storage) + 1];
	} address = { .terminated = "" };
	socklen_t len = sizeof(struct sockaddr_storage);

	if ((of_peer ? getpeername(fd, &address.any, &len) : getsockname(fd, &address.any, &len)) <
	    0)
		return;
	int family = address.any.sa_family;
	const char *path = address.terminated + offsetof(struct sockaddr_un, sun_path);
	if (family == AF_UNIX && len > sizeof(sa_family_t)) {
		strbuf_printf(text, "%s%s%s", before, *path ? "" : "@", path + !*path);
	} else if ((family == AF_INET || family == AF_INET6) && address.in.sin_port) {
		strbuf_puts(text, before);
		add_inet(text, family,
			 family == AF_INET ? (void *)&address.in.sin_addr : &address.in6.sin6_addr,
			 ntohs(address.in.sin_port));
	}
}

static bool borrow(int pidfd, struct descriptor *socket, struct strbuf *text)
{
	auto_close int fd = (int)syscall(SYS_pidfd_getfd, pidfd, socket->number, 0);
	struct ucred peer = { 0 };
	struct stat info;
	int listening = 0;

	/* The inode shows that neither the number nor the pid has been reused. */
	if (fd < 0 || fstat(fd, &info) < 0 || !S_ISSOCK(info.st_mode) ||
	    info.st_ino != socket->inode)
		return false;
	auto_close int network = ioctl(fd, SIOCGSKNS);
	if (network >= 0 && fstat(network, &info) == 0)
		socket->network = info.st_ino;

	add_address(text, " ", fd, false);
	add_address(text, " -> ", fd, true);
	getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listening, &(socklen_t){ sizeof(listening) });
	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	if (listening) {
		strbuf_puts(text, " listening");
	} else if (peer.pid) {
		socket->peer = peer.pid;
		strbuf_printf(text, " (peer: pid %d, uid %u)", peer.pid, peer.uid);
	}
	return true;
}

static void explain(struct socket_tables *tables, const struct socket_holder *holder, int pidfd,
		    struct descriptor *socket)
{
	const struct network_window *own = &holder->windows[0];
	auto_strbuf struct strbuf text = { 0 };
	char path[64], name[32] = "";
	const char *table = NULL;

	snprintf(path, sizeof(path), "/proc/self/fd/%d/fd/%d", own->pid_dir, socket->number);
	getxattr(path, "system.sockprotoname", name, sizeof(name) - 1);
	for (size_t i = 0; i < ARRAY_LEN(protocols); i++)
		if (text_equal(name, protocols[i].kernel_name))
			table = protocols[i].table;
	strbuf_puts(&text, table ? table : *name ? name : socket->target);

	bool borrowed = pidfd >= 0 && borrow(pidfd, socket, &text);
	const char *row = table && !socket->network ? look_up(tables, holder, table, socket) : NULL;
	free(socket->target);
	socket->target = xstrdup(row && !borrowed ? row : text.data);
	if (socket->network && own->network)
		socket->reach = socket->network == own->network ? REACH_INSIDE : REACH_OUTSIDE;
}

void sockets_explain(struct socket_tables *tables, const struct socket_holder *holder,
		     struct descriptor_list *list)
{
	auto_close int pidfd = -1;

	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i].kind != DESCRIPTOR_SOCKET || list->items[i].copied)
			continue;
		if (pidfd < 0 && holder->may_borrow)
			pidfd = (int)syscall(SYS_pidfd_open, holder->pid, 0);
		explain(tables, holder, pidfd, &list->items[i]);
	}
}

void socket_tables_free(struct socket_tables *tables)
{
	index_free(&tables->loaded);
	index_free(&tables->rows);
	strlist_free(&tables->texts);
}
