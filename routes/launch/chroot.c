// SPDX-License-Identifier: 0BSD
/* The chroot route: paths resolve elsewhere, and nothing is isolated. */
#include <fcntl.h>
#include <linux/openat2.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/text.h"
#include "routes/launch/sandbox.h"

static bool honours(const struct setting *setting)
{
	if (text_equal(setting->key, "net"))
		return strcasecmp(setting->value, "host") == 0;
	if (text_equal(setting->key, "allow-mount"))
		return text_equal(setting->value, "no");
	return text_among(
		       setting->key,
		       "isolation root workdir user env keep-fd timeout max-output redact private "
		       "untrusted-input waive") ||
	       (text_among(setting->key, "memory pids cpu io") &&
		strcasecmp(setting->value, "none") == 0);
}

/* Without the node, root's first redirection to /dev/null quietly makes a file there. */
static void check_null(const char *root, struct assessment *out)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };
	auto_close int dir = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	auto_close int null = (int)syscall(SYS_openat2, dir, "dev/null", &how, sizeof(how));
	struct stat st;

	if (null < 0 && errno != ENOENT)
		null = openat(dir, "dev/null", O_PATH | O_NOFOLLOW | O_CLOEXEC);
	int errnum = null < 0 || fstat(null, &st) < 0 ? errno : 0;
	if (null >= 0 && !errnum && S_ISCHR(st.st_mode) && st.st_rdev == makedev(1, 3))
		return;

	auto_free char *operation = xasprintf("open(%s/dev/null)", root);
	auto_free char *word = escape_shell(root);
	auto_free char *remedy = xasprintf("mkdir -p %s/dev && %smknod -m 666 %s/dev/null c 1 3",
					   word, errnum ? "" : "(once that file is gone) ", word);
	assessment_refuse(out, &(struct obstacle){ "a root with /dev/null", operation, errnum,
						   errnum ? NULL : "it is not the null device",
						   errnum ? "device-absent" : "device-not-a-node",
						   .remedy = remedy });
}

static void check(const struct intent *intent, struct assessment *out)
{
	for (size_t i = 0; i < intent->setting_count; i++) {
		const struct setting *setting = &intent->settings[i];
		auto_free char *asked = xasprintf("--%s %s", setting->key, setting->value);

		if (!honours(setting))
			assessment_refuse(
				out,
				&(struct obstacle){
					.asked = asked,
					.detail =
						"chroot isolates nothing, and cannot honour this" });
	}
	if (intent->root)
		check_null(intent->root, out);
}

static void assess(const struct intent *intent, struct assessment *out)
{
	check(intent, out);
	sandbox_assess(intent, out);
	if (intent->root)
		strlist_addf(&out->steps, "Change the root to %s", intent->root);
	strlist_add(&out->steps,
		    "Look the program up there, and start it with a clean environment");
}

static int launch(const struct launch_request *request, struct launch_result *out,
		  struct error *err)
{
	AUTO(assessment_free) struct assessment refusal = { 0 };

	check(request->intent, &refusal);
	return refusal.obstacle_count ? assessment_error(&refusal, err)
				      : sandbox_launch(request, out, err);
}

const struct route chroot_route = {
	.name = "chroot",
	.isolation = ISOLATION_NONE,
	.stops = "Nothing. It only changes how paths resolve, and claims no isolation.",
	.does_not_stop =
		"Root from leaving it, or anybody from using the network, signalling other "
		"processes or making any system call.",
	.needs = "CAP_SYS_CHROOT, and a root that holds the program, its loader and /dev/null.",
	.assess = assess,
	.launch = launch,
};
