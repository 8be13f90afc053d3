// SPDX-License-Identifier: 0BSD
/* Works out what nftables would do with a new connection's first packet, by reading the rules.
 * iptables rules are seen too where iptables runs on nftables. Reading takes CAP_NET_ADMIN. */
#pragma once

#include <net/if.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

struct nft_packet {
	struct sockaddr_storage to;
	uint8_t protocol;
	uint32_t uid;
	bool local;	/* so it passes the input hook as well */
	int link_index; /* 0 when there is no route: some link other than loopback */
	char link_name[IF_NAMESIZE];
};

enum nft_fate {
	NFT_FATE_UNKNOWN, /* the rules could not be read */
	NFT_FATE_PASSES,
	NFT_FATE_MAY_STOP, /* a rule that we cannot evaluate decides */
	NFT_FATE_STOPS,
};

struct nft_outcome {
	enum nft_fate fate;
	char reason[192]; /* "rule 4 of chain out in table vpn drops it" */
};

void nftables_evaluate(const struct nft_packet *packet, struct nft_outcome *out);
