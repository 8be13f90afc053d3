// SPDX-License-Identifier: 0BSD
/* Every key of an intent: its name, its help, and how its value is read. */
#include "routes/intent/keys.h"

#include <ctype.h>
#include <limits.h>
#include <seccomp.h>
#include <string.h>
#include <sys/capability.h>

#include "base/alloc.h"
#include "base/size.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "probes/arch.h"

#define FIELD(type) ((type *)((char *)intent + key->slot))
#define AT(field) offsetof(struct intent, field)

static char *folded(const char *word, char joiner)
{
	char *copy = xstrdup(word);

	for (char *c = copy; *c; c++)
		*c = *c == '-' || *c == '_' ? joiner : (char)tolower((unsigned char)*c);
	return copy;
}

static int refuse_word(const char *what, const struct suggestion *near, const char *otherwise,
		       struct error *err)
{
	if (near->best)
		return error_set(err, 0, "unknown %s '%.80s' (did you mean %s?)", what, near->word,
				 near->best);
	return error_set(err, 0, "unknown %s '%.80s' (%s)", what, near->word, otherwise);
}

/* The index of `value` among `count` names, or -1. */
static int choose(const char *what, const char *value, const char *const *names, size_t count,
		  struct error *err)
{
	auto_free char *word = folded(value, '-');
	struct suggestion near = { .word = word };
	auto_strbuf struct strbuf all = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (text_equal(word, names[i]))
			return (int)i;
		suggestion_offer(&near, names[i]);
		strbuf_join(&all, ", ", names[i]);
	}
	return refuse_word(what, &near, strbuf_text(&all), err);
}

int switch_parse(const char *value, bool *out, struct error *err)
{
	auto_free char *word = folded(value, '-');

	*out = !*word || text_among(word, "yes true on 1");
	if (*out || text_among(word, "no false off 0"))
		return 0;
	return error_set(err, 0, "'%.80s' is neither yes nor no", value);
}

static int set_switch(struct intent *intent, const struct key *key, const char *value,
		      struct error *err)
{
	return switch_parse(value, FIELD(bool), err);
}

static int set_isolation(struct intent *intent, UNUSED const struct key *key, const char *value,
			 struct error *err)
{
	const char *names[ISOLATION_COUNT];

	for (int i = 0; i < ISOLATION_COUNT; i++)
		names[i] = isolation_name(i);
	int chosen = choose("level", value, names, ISOLATION_COUNT, err);
	if (chosen < 0)
		return -1;
	intent->isolation = chosen;
	return 0;
}

static int set_net(struct intent *intent, UNUSED const struct key *key, const char *value,
		   struct error *err)
{
	int chosen = choose("network", value, (const char *const[]){ "none", "host" }, 2, err);

	intent->host_network = chosen == 1;
	return chosen < 0 ? -1 : 0;
}

static int add_waiver(struct intent *intent, UNUSED const struct key *key, const char *value,
		      struct error *err)
{
	const char *names[CONTROL_COUNT + 1] = { [CONTROL_COUNT] = "namespaces" };

	for (int i = 0; i < CONTROL_COUNT; i++)
		names[i] = control_name(i);
	int chosen = choose("control", value, names, ARRAY_LEN(names), err);
	if (chosen < 0)
		return -1;
	intent->waived |= chosen == CONTROL_COUNT ? CONTROL_NAMESPACES : 1U << chosen;
	return 0;
}

static int set_path(struct intent *intent, const struct key *key, const char *value,
		    UNUSED struct error *err)
{
	free(*FIELD(char *));
	*FIELD(char *) = xstrdup(value);
	return 0;
}

static int add_private(struct intent *intent, UNUSED const struct key *key, const char *value,
		       UNUSED struct error *err)
{
	strlist_add_once(&intent->private_paths, value);
	return 0;
}

static int add_grant(struct intent *intent, const struct key *key, const char *value,
		     UNUSED struct error *err)
{
	for (size_t i = 0; i < intent->grant_count; i++) {
		if (text_equal(intent->grants[i].path, value)) {
			intent->grants[i].kind = key->slot;
			return 0;
		}
	}
	*ARRAY_PUSH(intent->grants, intent->grant_count) =
		(struct grant){ .kind = key->slot, .path = xstrdup(value) };
	return 0;
}

static int read_number(const char *value, uint64_t least, uint64_t most, uint64_t *out,
		       struct error *err)
{
	if (text_to_u64(value, out) && *out >= least && *out <= most)
		return 0;
	return error_set(err, 0, "'%.80s' is not a whole number from %ju to %ju", value,
			 (uintmax_t)least, (uintmax_t)most);
}

static int add_number(struct numbers *numbers, const char *value, uint64_t most, struct error *err)
{
	uint64_t number;

	if (read_number(value, 0, most, &number, err) < 0)
		return -1;
	if (!numbers_has(numbers, (int)number))
		*ARRAY_PUSH(numbers->items, numbers->count) = (int)number;
	return 0;
}

static bool is_none(const char *value)
{
	return strcasecmp(value, "none") == 0;
}

static int add_port(struct intent *intent, const struct key *key, const char *value,
		    struct error *err)
{
	intent->tcp_rules = true;
	return is_none(value) ? 0 : add_number(FIELD(struct numbers), value, UINT16_MAX, err);
}

static int add_fd(struct intent *intent, UNUSED const struct key *key, const char *value,
		  struct error *err)
{
	return add_number(&intent->keep_fds, value, INT_MAX, err);
}

static int set_user(struct intent *intent, UNUSED const struct key *key, const char *value,
		    struct error *err)
{
	auto_free char *user = xstrndup(value, strcspn(value, ":"));
	const char *colon = strchr(value, ':');
	uint64_t uid, gid;

	/* To the kernel the highest id means "leave it as it is". */
	if (read_number(user, 0, UINT32_MAX - 1, &uid, err) < 0 ||
	    read_number(colon ? colon + 1 : user, 0, UINT32_MAX - 1, &gid, err) < 0)
		return error_wrap(err, "wants UID or UID:GID");
	intent->has_user = true;
	intent->uid = uid;
	intent->gid = gid;
	return 0;
}

static int add_cap(struct intent *intent, UNUSED const struct key *key, const char *value,
		   struct error *err)
{
	auto_free char *word = folded(value, '_');
	struct suggestion near = { .word = text_starts(word, "cap_") ? word + 4 : word };
	auto_strlist struct strlist names = { 0 };

	if (text_equal(word, "all")) {
		intent->caps = (2ULL << CAP_LAST_CAP) - 1;
		return 0;
	}
	for (int cap = 0; cap <= CAP_LAST_CAP; cap++) {
		char *name = cap_to_name(cap);

		strlist_add(&names, name && text_starts(name, "cap_") ? name + 4 : "?");
		cap_free(name);
		if (text_equal(near.word, names.items[cap])) {
			intent->caps |= 1ULL << cap;
			return 0;
		}
		suggestion_offer(&near, names.items[cap]);
	}
	return refuse_word("capability", &near, "capabilities(7) lists them", err);
}

static void remove_at(struct strlist *list, size_t index)
{
	free(list->items[index]);
	memmove(&list->items[index], &list->items[index + 1],
		(list->count-- - index) * sizeof(*list->items));
}

static int add_env(struct intent *intent, UNUSED const struct key *key, const char *value,
		   struct error *err)
{
	size_t len = strcspn(value, "=");

	if (len == 0 || strcspn(value, " \t\n") < len)
		return error_set(err, 0, "wants NAME or NAME=VALUE, with no space in the name");
	for (size_t i = intent->env.count; i-- > 0;) {
		const char *old = intent->env.items[i];

		if (strcspn(old, "=") == len && strncmp(old, value, len) == 0)
			remove_at(&intent->env, i);
	}
	strlist_add(&intent->env, value);
	return 0;
}

/* libseccomp gives a number below -1 to a call of another architecture, or a multiplexed one. */
static bool call_exists(const char *name)
{
	return arch_call_number(ARCH_NATIVE, name) >= 0 ||
	       seccomp_syscall_resolve_name(name) != __NR_SCMP_ERROR;
}

static int refuse_call(const char *name, struct error *err)
{
	char known[ARCH_CALL_LIMIT][32];
	struct suggestion near = { .word = name };

	for (int number = 0; number < ARCH_CALL_LIMIT; number++)
		if (arch_call_name(ARCH_NATIVE, number, known[number]))
			suggestion_offer(&near, known[number]);
	return refuse_word("system call", &near, "syscalls(2) lists them", err);
}

static int add_call(struct intent *intent, const struct key *key, const char *value,
		    struct error *err)
{
	auto_free char *name = folded(value, '_');
	struct strlist *list = FIELD(struct strlist);
	struct strlist *other =
		list == &intent->allow_calls ? &intent->deny_calls : &intent->allow_calls;

	if (!call_exists(name))
		return refuse_call(name, err);
	for (size_t i = other->count; i-- > 0;)
		if (text_equal(other->items[i], name))
			remove_at(other, i);
	strlist_add_once(list, name);
	return 0;
}

static int set_size(struct intent *intent, const struct key *key, const char *value,
		    struct error *err)
{
	uint64_t *size = FIELD(uint64_t);

	*size = 0;
	if (is_none(value) || (size_parse(value, size) && *size > 0 && *size <= INT64_MAX))
		return 0;
	return error_set(err, 0, "'%.80s' is not a size above 0 (try 512M, 2GiB or none)", value);
}

static int set_pids(struct intent *intent, UNUSED const struct key *key, const char *value,
		    struct error *err)
{
	enum { PID_MAX_LIMIT = 4 << 20 };

	intent->pids = 0;
	return is_none(value) ? 0 : read_number(value, 1, PID_MAX_LIMIT, &intent->pids, err);
}

/* Reads "1.5" as 1500, whatever the locale, and returns what follows the number. */
static const char *read_thousandths(const char *text, uint64_t *out)
{
	uint64_t place = 1000;

	for (*out = 0; isdigit((unsigned char)*text) && *out < 1000000000000; text++)
		*out = *out * 10 + (*text - '0') * place;
	if (*text == '.')
		for (text++; isdigit((unsigned char)*text); text++)
			*out += (*text - '0') * (place /= 10);
	return text + strspn(text, " ");
}

static int set_cpu(struct intent *intent, UNUSED const struct key *key, const char *value,
		   struct error *err)
{
	const char *rest = read_thousandths(value, &intent->cpu_millis);

	if (is_none(value) || (!*rest && intent->cpu_millis >= 10 && intent->cpu_millis < 10000000))
		return 0;
	return error_set(err, 0, "'%.80s' is not a number of CPUs from 0.01 (try 0.5, 2 or none)",
			 value);
}

static int set_timeout(struct intent *intent, UNUSED const struct key *key, const char *value,
		       struct error *err)
{
	static const struct {
		const char *unit;
		uint64_t ms;
	} units[] = { { "", 1000 },   { "ms", 1 },	{ "s", 1000 },
		      { "m", 60000 }, { "min", 60000 }, { "h", 3600000 } };
	uint64_t thousandths;
	const char *unit = read_thousandths(value, &thousandths);

	intent->timeout_ms = 0;
	for (size_t i = 0; i < ARRAY_LEN(units); i++)
		if (strcasecmp(unit, units[i].unit) == 0 && thousandths < 1000000000000)
			intent->timeout_ms = thousandths * units[i].ms / 1000;
	if (intent->timeout_ms || is_none(value))
		return 0;
	return error_set(err, 0, "'%.80s' is not a time above 0 (try 30, 0.5, 10m or none)", value);
}

/* clang-format off */
static const struct key keys[] = {
	{ { "isolation", "LEVEL",
	    "none, shared-kernel (the default), application-kernel or guest-kernel", false },
	  KEY_TEXT, set_isolation, 0 },
	{ { "root", "DIR", "Use this folder as /, in place of the host's system folders", false },
	  KEY_PATH, set_path, AT(root) },
	{ { "ro", "PATH", "Let the workload read this path", true },
	  KEY_PATH, add_grant, GRANT_RO },
	{ { "rw", "PATH", "Let it read and write this path", true },
	  KEY_PATH, add_grant, GRANT_RW },
	{ { "tmp", "PATH", "Put an empty, private folder here", true },
	  KEY_PATH, add_grant, GRANT_TMP },
	{ { "overlay", "PATH", "Give it a writable view of this folder, which stays as it is", true },
	  KEY_PATH, add_grant, GRANT_OVERLAY },
	{ { "save-changes", "DIR", "Keep the overlays' changes here, instead of discarding them",
	    false },
	  KEY_PATH, set_path, AT(save_changes) },
	{ { "device", "PATH", "Let it use this device node", true },
	  KEY_PATH, add_grant, GRANT_DEVICE },
	{ { "workdir", "DIR", "Start here (default: the current folder if granted, else HOME)",
	    false },
	  KEY_PATH, set_path, AT(workdir) },
	{ { "net", "none|host", "Loopback only (the default), or the host's network", false },
	  KEY_TEXT, set_net, 0 },
	{ { "tcp-connect", "PORT", "With net host: TCP may connect only to these ports, or none",
	    true },
	  KEY_WORDS, add_port, AT(tcp_connect) },
	{ { "tcp-bind", "PORT", "With net host: TCP may bind only these ports, or none", true },
	  KEY_WORDS, add_port, AT(tcp_bind) },
	{ { "user", "UID[:GID]", "Run as these ids (default: yours, or nobody's for root)", false },
	  KEY_TEXT, set_user, 0 },
	{ { "cap", "NAME", "Keep this capability (or all), over the sandbox's own namespaces", true },
	  KEY_WORDS, add_cap, 0 },
	{ { "env", "NAME[=VALUE]", "Set a variable, or pass yours on", true },
	  KEY_TEXT, add_env, 0 },
	{ { "keep-fd", "N", "Leave this descriptor open", true },
	  KEY_WORDS, add_fd, 0 },
	{ { "allow-call", "NAME", "Allow this system call, with any arguments", true },
	  KEY_WORDS, add_call, AT(allow_calls) },
	{ { "deny-call", "NAME", "Answer this system call with EPERM", true },
	  KEY_WORDS, add_call, AT(deny_calls) },
	{ { "allow-mount", NULL, "Let it mount, at the cost of Landlock and the filter's mount rules",
	    false },
	  KEY_TEXT, set_switch, AT(allow_mount) },
	{ { "memory", "SIZE", "Limit memory, with no swap", false },
	  KEY_TEXT, set_size, AT(memory_bytes) },
	{ { "pids", "N", "Limit processes and threads", false },
	  KEY_TEXT, set_pids, 0 },
	{ { "cpu", "N", "Limit CPU time to that of N CPUs (0.5 is half of one)", false },
	  KEY_TEXT, set_cpu, 0 },
	{ { "io", "SIZE", "Limit reads, and writes, to this much a second on each disk", false },
	  KEY_TEXT, set_size, AT(io_bytes_per_s) },
	{ { "timeout", "SECONDS", "Kill the workload after this long", false },
	  KEY_TEXT, set_timeout, 0 },
	{ { "max-output", "SIZE", "Kill it once it writes more than this to output and error", false },
	  KEY_TEXT, set_size, AT(max_output_bytes) },
	{ { "redact", NULL, "Mask token-shaped strings in its output", false },
	  KEY_TEXT, set_switch, AT(redact) },
	{ { "private", "PATH", "Mark this path as private data (it grants nothing)", true },
	  KEY_PATH, add_private, 0 },
	{ { "untrusted-input", NULL, "Mark what the workload reads as untrusted", false },
	  KEY_TEXT, set_switch, AT(untrusted_input) },
	{ { "kernel", "FILE|RELEASE", "With isolation guest-kernel: boot this kernel", false },
	  KEY_TEXT, set_path, AT(kernel) },
	{ { "waive", "CONTROL", "Do without this control; a refusal names the ones it would take",
	    true },
	  KEY_WORDS, add_waiver, 0 },
};
/* clang-format on */

const struct intent_key *intent_key_at(size_t index)
{
	return index < ARRAY_LEN(keys) ? &keys[index].about : NULL;
}

const struct key *key_find(const char *name, struct error *err)
{
	auto_free char *word = folded(name, '-');
	struct suggestion near = { .word = word };

	for (size_t i = 0; i < ARRAY_LEN(keys); i++)
		if (text_equal(word, keys[i].about.name))
			return &keys[i];
	for (size_t i = 0; i < ARRAY_LEN(keys); i++)
		suggestion_offer(&near, keys[i].about.name);
	refuse_word("key", &near, "heptad run --help lists them", err);
	return NULL;
}
