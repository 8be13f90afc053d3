// SPDX-License-Identifier: 0BSD
/* Recognises runtimes by their marks. */
#include "probes/environment.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/spared.h"
#include "base/strlist.h"
#include "base/text.h"
#include "probes/state/cgroups.h"
#include "probes/state/mounts.h"
#include "probes/state/status.h"

static const struct {
	const char *id, *title;
} kinds[] = {
	[ENVIRONMENT_BUBBLEWRAP] = { "bubblewrap", "bubblewrap" },
	[ENVIRONMENT_FIREJAIL] = { "firejail", "firejail" },
	[ENVIRONMENT_SYSTEMD] = { "systemd", "a systemd unit" },
	[ENVIRONMENT_KUBERNETES] = { "kubernetes", "Kubernetes" },
	[ENVIRONMENT_PODMAN] = { "podman", "Podman" },
	[ENVIRONMENT_DOCKER] = { "docker", "Docker" },
	[ENVIRONMENT_LXC] = { "lxc", "LXC" },
	[ENVIRONMENT_CONTAINER] = { "container", "an OCI container" },
	[ENVIRONMENT_GVISOR] = { "gvisor", "gVisor" },
	[ENVIRONMENT_WSL] = { "wsl", "WSL" },
	[ENVIRONMENT_NONE] = { "none", "no known runtime" },
};

enum source {
	FILE_EXISTS,
	VARIABLE,
	INIT_NAME,
	CGROUP,
	ROOT_SOURCE,
	ETC_SOURCE,
	MOUNT_POINT,
	KERNEL
};

/* The first mark of a kind that is found becomes its evidence. */
static const struct mark {
	enum environment_kind kind;
	enum source source;
	const char *text;
} marks[] = {
	{ ENVIRONMENT_BUBBLEWRAP, INIT_NAME, "bwrap" },
	{ ENVIRONMENT_BUBBLEWRAP, ROOT_SOURCE, "/newroot" },
	{ ENVIRONMENT_BUBBLEWRAP, FILE_EXISTS, "/.flatpak-info" },
	{ ENVIRONMENT_FIREJAIL, INIT_NAME, "firejail" },
	{ ENVIRONMENT_FIREJAIL, VARIABLE, "container=firejail" },
	{ ENVIRONMENT_KUBERNETES, VARIABLE, "KUBERNETES_SERVICE_HOST=" },
	{ ENVIRONMENT_KUBERNETES, CGROUP, "/kubepods" },
	{ ENVIRONMENT_KUBERNETES, ETC_SOURCE, "/kubelet/pods/" },
	{ ENVIRONMENT_KUBERNETES, FILE_EXISTS, "/run/secrets/kubernetes.io" },
	{ ENVIRONMENT_PODMAN, FILE_EXISTS, "/run/.containerenv" },
	{ ENVIRONMENT_PODMAN, VARIABLE, "container=podman" },
	{ ENVIRONMENT_PODMAN, CGROUP, "/libpod-" },
	{ ENVIRONMENT_DOCKER, FILE_EXISTS, "/.dockerenv" },
	{ ENVIRONMENT_DOCKER, CGROUP, "/docker/" },
	{ ENVIRONMENT_DOCKER, CGROUP, "/docker-" },
	{ ENVIRONMENT_DOCKER, ETC_SOURCE, "/docker/containers/" },
	{ ENVIRONMENT_LXC, VARIABLE, "container=lxc" },
	{ ENVIRONMENT_LXC, CGROUP, "/lxc.payload" },
	{ ENVIRONMENT_LXC, CGROUP, "/lxc/" },
	{ ENVIRONMENT_LXC, FILE_EXISTS, "/dev/.lxc" },
	{ ENVIRONMENT_LXC, FILE_EXISTS, "/dev/.lxc-boot-id" },
	{ ENVIRONMENT_LXC, FILE_EXISTS, "/dev/lxd/sock" },
	{ ENVIRONMENT_CONTAINER, MOUNT_POINT, "/proc/timer_list" },
	{ ENVIRONMENT_CONTAINER, MOUNT_POINT, "/sys/firmware" },
	{ ENVIRONMENT_CONTAINER, VARIABLE, "container=oci" },
	/* gVisor gives every sandbox the same made-up build date. */
	{ ENVIRONMENT_GVISOR, KERNEL, "#1 SMP Sun Jan 10 15:06:54 PST 2016" },
	{ ENVIRONMENT_GVISOR, KERNEL, "gvisor" },
	{ ENVIRONMENT_WSL, KERNEL, "-microsoft" },
};

/* What could be read of the process; the rest stays empty. */
struct subject {
	char root[32]; /* goes before an absolute path */
	struct strlist variables;
	struct strbuf cgroups;
	struct mount_table mounts;
	char init_name[32];
	char kernel[160];
};

static void subject_free(struct subject *subject)
{
	strlist_free(&subject->variables);
	strbuf_free(&subject->cgroups);
	mount_table_free(&subject->mounts);
}

static void read_variables(int pid_dir, const char *path, struct strlist *out)
{
	auto_strbuf struct strbuf text = { 0 };

	file_read(pid_dir, path, 4 * MIB, &text, NULL);
	for (size_t at = 0; at < text.len; at += strlen(text.data + at) + 1)
		strlist_add(out, text.data + at);
}

static void subject_read(pid_t pid, struct subject *out)
{
	auto_close int pid_dir = pid_dir_open(pid, NULL);
	struct utsname names;

	if (pid)
		snprintf(out->root, sizeof(out->root), "/proc/%d/root", pid);
	else
		strlist_extend(&out->variables, environ);
	if (spared(SYS_uname) && uname(&names) == 0)
		snprintf(out->kernel, sizeof(out->kernel), "%s %s", names.release, names.version);
	if (pid_dir < 0)
		return;
	if (pid)
		read_variables(pid_dir, "environ", &out->variables);
	file_read(pid_dir, "cgroup", MIB, &out->cgroups, NULL);
	mount_table_read(pid_dir, &out->mounts, NULL);

	/* Another process chooses what its /proc holds, and a FIFO there would block us. */
	const struct mount *proc = mount_by_path(&out->mounts, "/proc/1/comm");
	if (proc && text_equal(proc->fstype, "proc"))
		file_read_line(pid_dir, "root/proc/1/comm", out->init_name, sizeof(out->init_name));
}

static bool has_mount(const struct subject *subject, const struct mark *mark)
{
	for (size_t i = 0; i < subject->mounts.count; i++) {
		const struct mount *mount = &subject->mounts.mounts[i];

		if (mark->source == MOUNT_POINT && text_equal(mount->point, mark->text))
			return true;
		if (mark->source == ROOT_SOURCE && text_equal(mount->point, "/") &&
		    text_equal(mount->root, mark->text))
			return true;
		if (mark->source == ETC_SOURCE && text_starts(mount->point, "/etc/") &&
		    strstr(mount->root, mark->text))
			return true;
	}
	return false;
}

static bool has_variable(const struct subject *subject, const char *start)
{
	for (size_t i = 0; i < subject->variables.count; i++)
		if (text_starts(subject->variables.items[i], start))
			return true;
	return false;
}

static bool has_file(const struct subject *subject, const char *path)
{
	auto_free char *whole = xasprintf("%s%s", subject->root, path);
	struct stat status;

	return lstat(whole, &status) == 0;
}

/* The evidence, or NULL. */
static char *find_mark(const struct subject *subject, const struct mark *mark)
{
	const char *text = mark->text;

	switch (mark->source) {
	case FILE_EXISTS:
		return has_file(subject, text) ? xasprintf("%s exists", text) : NULL;
	case VARIABLE:
		return has_variable(subject, text) ? xasprintf("the environment has %s", text)
						   : NULL;
	case INIT_NAME:
		return text_equal(subject->init_name, text) ? xasprintf("process 1 is %s", text)
							    : NULL;
	case CGROUP:
		return strstr(strbuf_text(&subject->cgroups), text)
			       ? xasprintf("the cgroup's path has %s", text)
			       : NULL;
	case ROOT_SOURCE:
		return has_mount(subject, mark) ? xasprintf("/ is mounted from %s", text) : NULL;
	case ETC_SOURCE:
		return has_mount(subject, mark) ? xasprintf("a file in /etc is bound from %s", text)
						: NULL;
	case MOUNT_POINT:
		return has_mount(subject, mark) ? xasprintf("%s is masked", text) : NULL;
	case KERNEL:
		return strcasestr(subject->kernel, text)
			       ? xasprintf("the kernel calls itself %s", subject->kernel)
			       : NULL;
	}
	return NULL;
}

/* The deepest unit decides: a terminal's scope lies below user@.service, and is no service. */
static void find_service(const struct subject *subject, struct environment_layer *out)
{
	auto_strlist struct strlist parts = { 0 };
	struct cgroup cgroup;
	const char *text = strbuf_text(&subject->cgroups), *unit = NULL;

	if (!cgroup_parse(text, "name=systemd", &cgroup))
		return;
	strlist_split(&parts, cgroup.path, "/");
	for (size_t i = 0; i < parts.count; i++)
		if (text_ends(parts.items[i], ".service") || text_ends(parts.items[i], ".scope"))
			unit = parts.items[i];
	if (!unit || !text_ends(unit, ".service"))
		return;
	out->found = true;
	text_copy(out->name, sizeof(out->name), unit);
	snprintf(out->evidence, sizeof(out->evidence), "the cgroup is that of %s", out->name);
}

void environment_detect(pid_t pid, struct environment *out)
{
	AUTO(subject_free) struct subject subject = { 0 };

	*out = (struct environment){ 0 };
	subject_read(pid, &subject);
	for (const struct mark *mark = marks; mark < marks + ARRAY_LEN(marks); mark++) {
		struct environment_layer *layer = &out->layers[mark->kind];
		bool named = environment_innermost(out) < ENVIRONMENT_CONTAINER;

		if (layer->found || (mark->kind == ENVIRONMENT_CONTAINER && named))
			continue;
		auto_free char *evidence = find_mark(&subject, mark);
		layer->found = evidence;
		if (evidence)
			text_copy(layer->evidence, sizeof(layer->evidence), evidence);
	}
	find_service(&subject, &out->layers[ENVIRONMENT_SYSTEMD]);
}

enum environment_kind environment_innermost(const struct environment *environment)
{
	enum environment_kind kind = 0;

	while (kind < ENVIRONMENT_COUNT && !environment->layers[kind].found)
		kind++;
	return kind;
}

const char *environment_id(enum environment_kind kind)
{
	return kinds[kind].id;
}

const char *environment_title(enum environment_kind kind)
{
	return kinds[kind].title;
}

enum environment_kind environment_from_id(const char *id)
{
	enum environment_kind kind = 0;

	while (kind < ENVIRONMENT_COUNT && !text_equal(id, kinds[kind].id))
		kind++;
	return kind;
}
