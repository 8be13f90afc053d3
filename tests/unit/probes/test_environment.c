// SPDX-License-Identifier: 0BSD
/* The environment of another process is its own, not ours. */
#include <spawn.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "probes/environment.h"
#include "tests/unit/unit.h"

TEST(reads_the_marks_of_the_process_that_was_named)
{
	char *const argv[] = { "sleep", "60", NULL };
	char *const envp[] = { "container=firejail", NULL };
	struct environment theirs = { 0 }, ours;
	pid_t pid;

	assert_int_equal(posix_spawn(&pid, "/bin/sleep", NULL, NULL, argv, envp), 0);
	/* The kernel shows a process's variables only once its exec is complete. */
	for (int tries = 0; tries < 3000 && !theirs.layers[ENVIRONMENT_FIREJAIL].found; tries++) {
		usleep(10000);
		environment_detect(pid, &theirs);
	}
	child_kill(pid);
	environment_detect(0, &ours);
	assert_non_null(strstr(theirs.layers[ENVIRONMENT_FIREJAIL].evidence, "container=firejail"));
	assert_false(ours.layers[ENVIRONMENT_FIREJAIL].found);
}

TEST(ids_read_back)
{
	for (enum environment_kind kind = 0; kind <= ENVIRONMENT_NONE; kind++)
		assert_int_equal(environment_from_id(environment_id(kind)), kind);
	assert_int_equal(environment_from_id(NULL), ENVIRONMENT_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_the_marks_of_the_process_that_was_named),
		cmocka_unit_test(ids_read_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
