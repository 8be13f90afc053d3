// SPDX-License-Identifier: 0BSD
/* The kernel's own records of a refusal. */
#include "routes/verify/receipt/audit.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

#define AUDITD_LOG "/var/log/audit/audit.log"

enum { MOST_RECORDS = 16384, LONGEST_RECORD = 8192 };

static int open_at_end(const char *path)
{
	auto_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd >= 0 && lseek(fd, 0, SEEK_END) >= 0 ? take_fd(&fd) : -1;
}

void audit_open(struct audit *out)
{
	*out = (struct audit){ .log = open_at_end(AUDITD_LOG), .kmsg = open_at_end("/dev/kmsg") };
}

/* Each read gives one record, "LEVEL,NUMBER,TIME,FLAGS;TEXT"; EPIPE says that some were lost. */
static void collect_kmsg(struct audit *audit)
{
	char record[LONGEST_RECORD];

	for (int i = 0; i < MOST_RECORDS; i++) {
		ssize_t got = read(audit->kmsg, record, sizeof(record) - 1);

		if (got < 0 && errno == EPIPE)
			continue;
		if (got <= 0)
			return;
		record[got] = '\0';
		record[strcspn(record, "\n")] = '\0';
		if (strstr(record, ";audit:") || strstr(record, ";oom-kill:"))
			strlist_add(&audit->records, strchr(record, ';') + 1);
	}
}

char *audit_collect(struct audit *audit)
{
	auto_strbuf struct strbuf text = { 0 };

	if (audit->log < 0 && audit->kmsg < 0)
		return xstrdup("not read: neither /dev/kmsg nor " AUDITD_LOG " is open to us");
	if (audit->log >= 0 && file_read_fd(audit->log, 16 * MIB, &text, NULL) == 0)
		strlist_split(&audit->records, strbuf_text(&text), "\n");
	if (audit->kmsg >= 0)
		collect_kmsg(audit);
	return xasprintf("read from %s%s%s; the kernel records only some kinds of refusal",
			 audit->log >= 0 ? AUDITD_LOG : "",
			 audit->log >= 0 && audit->kmsg >= 0 ? " and " : "",
			 audit->kmsg >= 0 ? "/dev/kmsg" : "");
}

const char *audit_find(const struct audit *audit, const char *name)
{
	auto_free char *audited = xasprintf("comm=\"%s\"", name);
	auto_free char *killed = xasprintf(",task=%s,", name);

	for (size_t i = 0; i < audit->records.count; i++)
		if (strstr(audit->records.items[i], audited) ||
		    strstr(audit->records.items[i], killed))
			return audit->records.items[i];
	return NULL;
}

void audit_close(struct audit *audit)
{
	fd_close(&audit->log);
	fd_close(&audit->kmsg);
	strlist_free(&audit->records);
}
