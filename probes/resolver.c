// SPDX-License-Identifier: 0BSD
/* The resolver's settings, from resolv.conf(5). */
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "probes/net.h"

enum { MOST_NAMESERVERS = 3, MOST_LINKS = 8 };

static void parse_line(const char *line, struct net_resolver *out)
{
	auto_strlist struct strlist words = { 0 };
	struct sockaddr_storage address;

	strlist_split(&words, line, " \t");
	if (words.count < 2 || line[0] == ' ' || line[0] == '\t')
		return;

	const char *key = words.items[0];
	if (strcmp(key, "nameserver") == 0) {
		if (out->nameservers.count < MOST_NAMESERVERS &&
		    net_address_parse(words.items[1], 0, &address))
			strlist_add(&out->nameservers, words.items[1]);
	} else if (strcmp(key, "search") == 0 || strcmp(key, "domain") == 0) {
		strlist_free(&out->search);
		strlist_extend(&out->search, words.items + 1);
	} else if (strcmp(key, "options") == 0) {
		strlist_extend(&out->options, words.items + 1);
	}
}

void net_resolver_parse(const char *text, struct net_resolver *out)
{
	auto_strlist struct strlist lines = { 0 };

	*out = (struct net_resolver){ 0 };
	strlist_split(&lines, text, "\n");
	for (size_t i = 0; i < lines.count; i++)
		parse_line(lines.items[i], out);
}

/* The file is often an absolute link into /run, which the kernel would follow from our own root.
 * openat2() could keep it inside, but a filter may kill for that call. */
static char *follow_links_within(int root)
{
	char *path = xstrdup("etc/resolv.conf");

	for (int i = 0; i < MOST_LINKS; i++) {
		auto_free char *target = file_read_link(root, path);

		if (!target)
			break;
		auto_free char *link = path;
		const char *slash = strrchr(link, '/');
		int folder_len = target[0] == '/' || !slash ? 0 : (int)(slash + 1 - link);
		path = xasprintf("%.*s%s", folder_len, link, target + strspn(target, "/"));
	}
	return path;
}

int net_resolver_read(int root, struct net_resolver *out, struct error *err)
{
	auto_free char *path =
		root == AT_FDCWD ? xstrdup("/etc/resolv.conf") : follow_links_within(root);
	auto_strbuf struct strbuf text = { 0 };
	auto_close int fd = openat(root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	*out = (struct net_resolver){ 0 };
	if (fd < 0)
		return error_set(err, errno, "cannot open /etc/resolv.conf");
	if (file_read_fd(fd, MIB, &text, err) < 0)
		return error_wrap(err, "/etc/resolv.conf");
	net_resolver_parse(strbuf_text(&text), out);
	return 0;
}

void net_resolver_free(struct net_resolver *resolver)
{
	strlist_free(&resolver->nameservers);
	strlist_free(&resolver->search);
	strlist_free(&resolver->options);
}
