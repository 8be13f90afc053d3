// SPDX-License-Identifier: 0BSD
/* resolv.conf, and addresses as users type them. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "probes/net.h"
#include "tests/unit/unit.h"

static void assert_list(const struct strlist *list, const char *expected)
{
	auto_free char *joined = strlist_join(list, " ");

	assert_string_equal(joined, expected);
}

TEST(resolv_conf_reads_as_libc_reads_it)
{
	auto_net_resolver struct net_resolver resolver = { 0 };

	net_resolver_parse("# nameserver 192.0.2.9\n"
			   " nameserver 192.0.2.8\n"
			   "nameserver dns.example\n"
			   "nameserver\t192.0.2.1 # first\n"
			   "nameserver fe80::1%eth0\n"
			   "domain old.example\n"
			   "search a.example b.example\n"
			   "nameserver 192.0.2.3\n"
			   "nameserver 192.0.2.4\n"
			   "options ndots:5",
			   &resolver);
	assert_list(&resolver.nameservers, "192.0.2.1 fe80::1%eth0 192.0.2.3");
	assert_list(&resolver.search, "a.example b.example");
	assert_list(&resolver.options, "ndots:5");
}

TEST(whatever_the_text_name_servers_are_addresses)
{
	uint64_t seed = 3;

	for (int round = 0; round < 3000; round++) {
		auto_net_resolver struct net_resolver resolver = { 0 };
		struct sockaddr_storage address;
		char noise[12];

		random_text(&seed, round % 2 ? "1.:% \n" : NULL, noise, sizeof(noise));
		auto_free char *text = xasprintf("nameserver %s\nnameserver ::%s", noise, noise);
		net_resolver_parse(text, &resolver);
		for (size_t i = 0; i < resolver.nameservers.count; i++)
			assert_true(net_address_parse(resolver.nameservers.items[i], 53, &address));
	}
}

TEST(an_absolute_link_stays_under_the_root)
{
	static const char text[] = "nameserver 192.0.2.53\n";
	auto_net_resolver struct net_resolver resolver = { 0 };
	char top[] = "/tmp/heptad-resolver.XXXXXX";

	assert_non_null(mkdtemp(top));
	auto_close int root = open(top, O_PATH | O_CLOEXEC);
	auto_free char *stub = xasprintf("%s/stub", top);
	assert_int_equal(mkdirat(root, "etc", 0700), 0);
	assert_int_equal(symlinkat("/stub", root, "etc/resolv.conf"), 0);
	assert_int_equal(file_save(stub, text, strlen(text), 0600, NULL), 0);

	int read = net_resolver_read(root, &resolver, NULL);
	unlink(stub);
	unlinkat(root, "etc/resolv.conf", 0);
	unlinkat(root, "etc", AT_REMOVEDIR);
	rmdir(top);
	assert_int_equal(read, 0);
	assert_list(&resolver.nameservers, "192.0.2.53");
}

TEST(an_endpoint_is_a_numeric_address_and_a_port)
{
	static const char *const bad[] = {
		"",	   ":",	      ":80",	  "[]:80",	   "[:80",
		"::1:80",  "[::1]",   "[::1]:0",  "[::1]:65536",   "localhost:80",
		"1.2.3.4", "1.2.3:4", "[::1]:-1", "[127.0.0.1]:80"
	};
	struct sockaddr_storage address;

	for (size_t i = 0; i < ARRAY_LEN(bad); i++)
		if (net_endpoint_parse(bad[i], &address))
			fail_msg("took '%s'", bad[i]);
	assert_true(net_endpoint_parse("[::1]:443", &address));
	assert_int_equal(ntohs(((struct sockaddr_in6 *)&address)->sin6_port), 443);
	assert_true(net_endpoint_parse("127.0.0.1:65535", &address));
	assert_int_equal(address.ss_family, AF_INET);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(resolv_conf_reads_as_libc_reads_it),
		cmocka_unit_test(whatever_the_text_name_servers_are_addresses),
		cmocka_unit_test(an_absolute_link_stays_under_the_root),
		cmocka_unit_test(an_endpoint_is_a_numeric_address_and_a_port),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
