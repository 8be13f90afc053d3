// SPDX-License-Identifier: 0BSD
/* Libraries with error codes of their own drop the errno, and often roll back before they speak. */
#include "guide/engine/paraphrase.h"

#include <fcntl.h>
#include <string.h>

#include "base/names.h"
#include "base/text.h"
#include "guide/engine/wording.h"
#include "probes/discriminators/device.h"

static const char *words_for_device(const char *name)
{
	if (text_equal(name, "ptmx"))
		return "pty|openpty|forkpty|pseudo-terminal|pseudoterminal|pseudo terminal";
	if (text_among(name, "random urandom"))
		return "random|urandom|entropy|rng";
	if (text_equal(name, "loop-control"))
		return "loop device";
	return text_among(name, "fuse kvm tun") ? name : NULL;
}

static const char *words_for(const struct scene *scene)
{
	const struct attempt *attempt = &scene->attempt;
	struct device_number number;

	if (scene->effect == EFFECT_OPEN && device_expected_at(attempt->path, &number))
		return words_for_device(basename(attempt->path));
	if (attempt->errnum == ENOSPC || attempt->errnum == EDQUOT)
		return "disk is full|disk full|out of space|out of disk|not enough space|insufficient space";
	if (attempt->errnum == EMFILE)
		return "too many open|out of file descriptors";
	if (attempt->errnum == ENOMEM)
		return "out of memory|outofmemory|memoryerror|bad_alloc|memory exhausted";
	/* The program settles for reading, and finds out at its first write. */
	if (scene->effect == EFFECT_OPEN && (scene->flags & O_ACCMODE) == O_RDWR &&
	    text_among(errno_name(attempt->errnum), "EROFS EACCES EPERM"))
		return "readonly|read-only|read only";
	if (scene->address.port == 53)
		return "could not resolve|couldn't resolve|unable to resolve|name resolution";
	if (scene->effect == EFFECT_CONNECT && scene->address.port > 0 &&
	    attempt->socket_type != SOCK_DGRAM)
		return "could not connect|couldn't connect|cannot connect|unable to connect|failed to connect";
	return NULL;
}

bool paraphrase_fits(const struct scene *scene, const char *text)
{
	const char *words = words_for(scene);

	return words && wording_mentions(text, words);
}
