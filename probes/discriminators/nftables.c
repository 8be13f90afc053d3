// SPDX-License-Identifier: 0BSD
/* A reader and a small interpreter for nftables rules. What it cannot evaluate stays "maybe". */
#include "probes/discriminators/nftables.h"

#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/text.h"

enum { REGISTER_BYTES = 80, DEEPEST_JUMP = 16, MOST_OBJECTS = 20000, CT_STATE_NEW = 8 };

enum match { MATCH_NO, MATCH_MAYBE, MATCH_YES };

struct dump {
	struct nlmsghdr **messages;
	size_t count;
};

struct machine {
	const struct nft_packet *packet;
	struct dump chains, rules;
	uint8_t registers[REGISTER_BYTES];
	bool known[REGISTER_BYTES];
	int steps;
	bool may_pass; /* a rule that we could not evaluate might have accepted it */
	struct nft_outcome *out;
};

/* What one rule comes to. */
struct ruling {
	enum match match;
	int code; /* NF_ACCEPT, NF_DROP, NFT_JUMP, ... or NFT_CONTINUE */
	bool rejects;
	const char *chain;
};

static int keep_message(struct nl_msg *message, void *context)
{
	struct dump *dump = context;
	struct nlmsghdr *header = nlmsg_hdr(message);

	if (dump->count >= MOST_OBJECTS)
		return -NLE_RANGE;
	*ARRAY_PUSH(dump->messages, dump->count) = xmemdup(header, header->nlmsg_len);
	return NL_OK;
}

static bool dump_read(struct nl_sock *sock, int request, struct dump *out)
{
	struct nfgenmsg any = { .nfgen_family = NFPROTO_UNSPEC };

	nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, keep_message, out);
	return nl_send_simple(sock, NFNL_SUBSYS_NFTABLES << 8 | request, NLM_F_DUMP, &any,
			      sizeof(any)) >= 0 &&
	       nl_recvmsgs_default(sock) >= 0;
}

static void dump_free(struct dump *dump)
{
	for (size_t i = 0; i < dump->count; i++)
		free(dump->messages[i]);
	free(dump->messages);
}

static struct nlattr *field(struct nlmsghdr *message, int type)
{
	return nlmsg_find_attr(message, sizeof(struct nfgenmsg), type);
}

static struct nlattr *inner(const struct nlattr *nest, int type)
{
	return nest ? nla_find(nla_data(nest), nla_len(nest), type) : NULL;
}

static uint32_t number(const struct nlattr *attribute)
{
	return attribute ? ntohl(nla_get_u32(attribute)) : UINT32_MAX;
}

static const char *text(const struct nlattr *attribute)
{
	return attribute ? nla_get_string(attribute) : "";
}

static int family_of(const struct nlmsghdr *message)
{
	return ((const struct nfgenmsg *)nlmsg_data(message))->nfgen_family;
}

/* Registers 1 to 4 are 16 bytes wide; those from 8 on name the same bytes in fours. */
static size_t register_at(const struct nlattr *attribute)
{
	uint32_t id = number(attribute);

	return id >= NFT_REG32_00 ? 16 + (size_t)(id - NFT_REG32_00) * 4 : (size_t)id * 16;
}

/* `value` is NULL when it is not known. */
static void store(struct machine *machine, size_t at, const void *value, size_t len)
{
	for (size_t i = 0; i < (len + 3) / 4 * 4 && at + i < REGISTER_BYTES; i++) {
		machine->registers[at + i] = value && i < len ? ((const uint8_t *)value)[i] : 0;
		machine->known[at + i] = value;
	}
}

static void load_meta(struct machine *machine, const struct nlattr *data)
{
	const struct nft_packet *packet = machine->packet;
	size_t at = register_at(inner(data, NFTA_META_DREG));
	uint8_t family = packet->to.ss_family == AF_INET ? NFPROTO_IPV4 : NFPROTO_IPV6;

	store(machine, at, NULL, IF_NAMESIZE);
	switch (number(inner(data, NFTA_META_KEY))) {
	case NFT_META_IIF:
	case NFT_META_OIF:
		return store(machine, at, &packet->link_index, sizeof(packet->link_index));
	case NFT_META_IIFNAME:
	case NFT_META_OIFNAME:
		return store(machine, at, packet->link_name, IF_NAMESIZE);
	case NFT_META_NFPROTO:
		return store(machine, at, &family, 1);
	case NFT_META_L4PROTO:
		return store(machine, at, &packet->protocol, 1);
	case NFT_META_SKUID:
		return store(machine, at, &packet->uid, sizeof(packet->uid));
	default:
		return;
	}
}

static void load_payload(struct machine *machine, const struct nlattr *data)
{
	const struct sockaddr_in *v4 = (const void *)&machine->packet->to;
	const struct sockaddr_in6 *v6 = (const void *)&machine->packet->to;
	const uint8_t protocol = machine->packet->protocol;
	const bool ipv4 = v4->sin_family == AF_INET;
	const struct {
		uint32_t base, offset, len;
		const void *bytes;
	} fields[] = {
		{ NFT_PAYLOAD_NETWORK_HEADER, ipv4 ? 16 : 24, ipv4 ? 4 : 16,
		  ipv4 ? (const void *)&v4->sin_addr : &v6->sin6_addr },
		{ NFT_PAYLOAD_NETWORK_HEADER, ipv4 ? 9 : 6, 1, &protocol },
		{ NFT_PAYLOAD_TRANSPORT_HEADER, 2,
		  protocol == IPPROTO_TCP || protocol == IPPROTO_UDP ? 2 : 0, &v4->sin_port },
	};
	uint32_t offset = number(inner(data, NFTA_PAYLOAD_OFFSET));
	uint8_t len = number(inner(data, NFTA_PAYLOAD_LEN));
	const void *value = NULL;

	for (size_t i = 0; i < ARRAY_LEN(fields); i++)
		if (fields[i].base == number(inner(data, NFTA_PAYLOAD_BASE)) &&
		    offset >= fields[i].offset &&
		    (uint64_t)offset + len <= fields[i].offset + fields[i].len)
			value = (const uint8_t *)fields[i].bytes + (offset - fields[i].offset);
	store(machine, register_at(inner(data, NFTA_PAYLOAD_DREG)), value, len);
}

static void apply_mask(struct machine *machine, const struct nlattr *data)
{
	const struct nlattr *mask = inner(inner(data, NFTA_BITWISE_MASK), NFTA_DATA_VALUE);
	const struct nlattr *flip = inner(inner(data, NFTA_BITWISE_XOR), NFTA_DATA_VALUE);
	size_t from = register_at(inner(data, NFTA_BITWISE_SREG)),
	       to = register_at(inner(data, NFTA_BITWISE_DREG));
	uint8_t len = number(inner(data, NFTA_BITWISE_LEN));
	bool usable = mask && flip && nla_len(mask) >= len && nla_len(flip) >= len;

	for (size_t i = 0; i < len && from + i < REGISTER_BYTES && to + i < REGISTER_BYTES; i++) {
		machine->known[to + i] = usable && machine->known[from + i];
		if (usable)
			machine->registers[to + i] =
				(machine->registers[from + i] & ((uint8_t *)nla_data(mask))[i]) ^
				((uint8_t *)nla_data(flip))[i];
	}
}

static enum match compare(const struct machine *machine, const struct nlattr *data)
{
	const struct nlattr *value = inner(inner(data, NFTA_CMP_DATA), NFTA_DATA_VALUE);
	size_t at = register_at(inner(data, NFTA_CMP_SREG)), len = value ? nla_len(value) : 0;
	uint32_t op = number(inner(data, NFTA_CMP_OP));

	if (!len || at + len > REGISTER_BYTES || memchr(machine->known + at, false, len) ||
	    op > NFT_CMP_GTE)
		return MATCH_MAYBE;

	int order = memcmp(machine->registers + at, nla_data(value), len);
	const bool holds[] = {
		[NFT_CMP_EQ] = order == 0,
		[NFT_CMP_NEQ] = order != 0,
		[NFT_CMP_LT] = order<0, [NFT_CMP_LTE] = order <= 0, [NFT_CMP_GT] = order> 0,
		[NFT_CMP_GTE] = order >= 0,
	};
	return holds[op] ? MATCH_YES : MATCH_NO;
}

static enum match run_expression(struct machine *machine, const char *name,
				 const struct nlattr *data, struct ruling *ruling)
{
	const struct nlattr *verdict = inner(inner(data, NFTA_IMMEDIATE_DATA), NFTA_DATA_VERDICT);
	const uint32_t new_connection = CT_STATE_NEW;

	if (text_equal(name, "cmp"))
		return compare(machine, data);
	if (text_equal(name, "meta")) {
		load_meta(machine, data);
	} else if (text_equal(name, "payload")) {
		load_payload(machine, data);
	} else if (text_equal(name, "bitwise")) {
		apply_mask(machine, data);
	} else if (text_equal(name, "ct")) {
		store(machine, register_at(inner(data, NFTA_CT_DREG)),
		      number(inner(data, NFTA_CT_KEY)) == NFT_CT_STATE ? &new_connection : NULL, 4);
	} else if (text_equal(name, "immediate") && verdict) {
		ruling->code = (int)number(inner(verdict, NFTA_VERDICT_CODE));
		ruling->chain = text(inner(verdict, NFTA_VERDICT_CHAIN));
	} else if (text_equal(name, "reject") ||
		   (text_equal(name, "target") && text_equal(text(inner(data, 1)), "REJECT"))) {
		ruling->code = NF_DROP;
		ruling->rejects = true;
	} else if (!text_among(name, "counter log")) {
		memset(machine->known, false, sizeof(machine->known));
		/* A verdict map could say anything. */
		if (text_equal(name, "lookup") &&
		    number(inner(data, NFTA_LOOKUP_DREG)) == NFT_REG_VERDICT) {
			machine->may_pass = true;
			ruling->code = NF_DROP;
		}
		return MATCH_MAYBE;
	}
	return MATCH_YES;
}

static struct ruling run_rule(struct machine *machine, struct nlmsghdr *rule)
{
	struct nlattr *list = field(rule, NFTA_RULE_EXPRESSIONS), *item;
	struct ruling ruling = { MATCH_YES, NFT_CONTINUE, false, "" };
	int left;

	memset(machine->known, false, sizeof(machine->known));
	if (!list)
		return ruling;
	nla_for_each_nested(item, list, left) {
		enum match match = run_expression(machine, text(inner(item, NFTA_EXPR_NAME)),
						  inner(item, NFTA_EXPR_DATA), &ruling);

		if (match < ruling.match)
			ruling.match = match;
	}
	return ruling;
}

/* Raises the outcome to `fate`, and returns true if that is news. */
static bool conclude(struct machine *machine, bool certain)
{
	enum nft_fate fate = certain && !machine->may_pass ? NFT_FATE_STOPS : NFT_FATE_MAY_STOP;
	bool news = fate > machine->out->fate;

	if (news)
		machine->out->fate = fate;
	return news;
}

/* Returns true if the chain surely gave a final verdict. `entered` is how sure we are to be here.
 */
static bool run_chain(struct machine *machine, struct nlmsghdr *base, const char *chain,
		      enum match entered, int depth)
{
	const char *table = text(field(base, NFTA_CHAIN_TABLE));

	for (size_t i = 0; i < machine->rules.count; i++) {
		struct nlmsghdr *rule = machine->rules.messages[i];

		if (family_of(rule) != family_of(base) ||
		    !text_equal(text(field(rule, NFTA_RULE_TABLE)), table) ||
		    !text_equal(text(field(rule, NFTA_RULE_CHAIN)), chain))
			continue;

		struct ruling ruling = run_rule(machine, rule);
		enum match match = ruling.match < entered ? ruling.match : entered;
		if (match == MATCH_NO || ruling.code == NFT_CONTINUE)
			continue;
		if (ruling.code == NFT_JUMP || ruling.code == NFT_GOTO) {
			if (depth > DEEPEST_JUMP || ++machine->steps > MOST_OBJECTS)
				machine->may_pass = true;
			else if (run_chain(machine, base, ruling.chain, match, depth + 1))
				return true;
			if (ruling.code == NFT_JUMP)
				continue;
		}
		if (ruling.code == NF_DROP && conclude(machine, match == MATCH_YES))
			snprintf(machine->out->reason, sizeof(machine->out->reason),
				 "a rule of chain %.60s in table %.60s %s it", chain, table,
				 ruling.rejects ? "rejects" : "drops");
		if (ruling.code != NF_DROP && match == MATCH_MAYBE)
			machine->may_pass = true;
		if (ruling.match == MATCH_YES)
			return match == MATCH_YES && ruling.code >= 0;
	}
	return false;
}

static bool is_on_the_way(const struct nft_packet *packet, struct nlmsghdr *chain)
{
	uint32_t hook = number(inner(field(chain, NFTA_CHAIN_HOOK), NFTA_HOOK_HOOKNUM));
	int family = family_of(chain);

	if (family != NFPROTO_INET &&
	    family != (packet->to.ss_family == AF_INET ? NFPROTO_IPV4 : NFPROTO_IPV6))
		return false;
	return hook == NF_INET_LOCAL_OUT || hook == NF_INET_POST_ROUTING ||
	       (packet->local && (hook == NF_INET_LOCAL_IN || hook == NF_INET_PRE_ROUTING));
}

void nftables_evaluate(const struct nft_packet *packet, struct nft_outcome *out)
{
	struct machine machine = { .packet = packet, .out = out };
	struct nl_sock *sock = nl_socket_alloc();

	*out = (struct nft_outcome){ 0 };
	if (sock && nl_connect(sock, NETLINK_NETFILTER) >= 0 &&
	    dump_read(sock, NFT_MSG_GETCHAIN, &machine.chains) &&
	    dump_read(sock, NFT_MSG_GETRULE, &machine.rules))
		out->fate = NFT_FATE_PASSES;
	for (size_t i = 0; out->fate && i < machine.chains.count; i++) {
		struct nlmsghdr *chain = machine.chains.messages[i];
		const char *name = text(field(chain, NFTA_CHAIN_NAME));

		machine.may_pass = false;
		if (is_on_the_way(packet, chain) &&
		    !run_chain(&machine, chain, name, MATCH_YES, 0) &&
		    number(field(chain, NFTA_CHAIN_POLICY)) == NF_DROP && conclude(&machine, true))
			snprintf(out->reason, sizeof(out->reason),
				 "the policy of chain %.60s in table %.60s drops it", name,
				 text(field(chain, NFTA_CHAIN_TABLE)));
	}
	nl_socket_free(sock);
	dump_free(&machine.chains);
	dump_free(&machine.rules);
}
