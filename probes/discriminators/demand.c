// SPDX-License-Identifier: 0BSD
/* What each kind of call needs of the files and folders that it names (fs/namei.c). */
#include <fcntl.h>

#include "base/text.h"
#include "probes/discriminators/scene.h"

struct demands {
	struct demand *items;
	size_t count;
};

static void of_object(struct demands *list, const struct place *place, int access)
{
	const struct node *node = &place->object;
	bool stored = S_ISREG(node->mode) || S_ISDIR(node->mode) || !access;

	if (node->exists)
		list->items[list->count++] =
			(struct demand){ place, node, access, stored && (!access || access & W_OK),
					 NULL };
}

/* Adds a name to the folder, or removes or replaces one. */
static void of_folder(struct demands *list, const struct place *place)
{
	if (place->parent.exists)
		list->items[list->count++] =
			(struct demand){ place, &place->parent, W_OK | X_OK, true,
					 place->object.exists ? &place->object : NULL };
}

static void of_open(struct demands *list, const struct scene *scene)
{
	int mode = scene->flags & O_ACCMODE;
	int access = (mode != O_WRONLY ? R_OK : 0) |
		     (mode != O_RDONLY || scene->flags & O_TRUNC ? W_OK : 0);

	if (scene->flags & O_PATH)
		return;
	if ((scene->flags & O_TMPFILE) == O_TMPFILE)
		of_object(list, &scene->place, W_OK | X_OK);
	else if (scene_creates(scene))
		of_folder(list, &scene->place);
	else
		of_object(list, &scene->place, access);
}

static void of_alter(struct demands *list, const struct scene *scene)
{
	const char *attribute = scene->attempt.name;
	bool sets_now = scene_is(scene, "utimensat") && !scene->attempt.args[2] &&
			scene->attempt.errnum != EPERM;
	bool owns = scene->place.object.uid == scene->actor.status.uid[ID_FILESYSTEM];

	of_object(list, &scene->place,
		  (attribute && text_starts(attribute, "user.")) || (sets_now && !owns) ? W_OK : 0);
}

size_t scene_demands(const struct scene *scene, struct demand out[static MOST_DEMANDS])
{
	const struct place *place = &scene->place, *place2 = &scene->place2;
	struct demands list = { out, 0 };
	int asked = (int)attempt_argument(&scene->attempt, 'M', 0) & (R_OK | W_OK | X_OK);

	if (place->barrier.exists)
		out[list.count++] = (struct demand){ place, &place->barrier, X_OK, false, NULL };
	if (place2->barrier.exists)
		out[list.count++] = (struct demand){ place2, &place2->barrier, X_OK, false, NULL };

	if (scene->effect == EFFECT_OPEN) {
		of_open(&list, scene);
	} else if (scene->effect == EFFECT_EXEC || scene->effect == EFFECT_ENTER) {
		of_object(&list, place, X_OK);
		of_object(&list, place2, X_OK);
	} else if (scene->effect == EFFECT_ACCESS && asked) {
		of_object(&list, place, asked);
	} else if (scene->effect == EFFECT_TRUNCATE ||
		   (scene->effect == EFFECT_CONNECT && S_ISSOCK(place->object.mode))) {
		of_object(&list, place, W_OK);
	} else if (scene->effect == EFFECT_ALTER) {
		of_alter(&list, scene);
	} else if (scene_creates(scene) ||
		   (scene->effect == EFFECT_REMOVE &&
		    (place->object.exists || scene->attempt.errnum == EROFS))) {
		of_folder(&list, place);
	} else if (scene->effect == EFFECT_LINK && !place2->object.exists) {
		of_folder(&list, place2);
	} else if (scene->effect == EFFECT_RENAME) {
		of_folder(&list, place);
		of_folder(&list, place2);
		/* A folder that moves has its ".." rewritten. */
		if (S_ISDIR(place->object.mode) && place->parent.ino != place2->parent.ino)
			of_object(&list, place, W_OK);
	} else if (scene_is(scene, "inotify_add_watch")) {
		of_object(&list, place, R_OK);
	}
	return list.count;
}
