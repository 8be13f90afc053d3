// SPDX-License-Identifier: 0BSD
/* A child that follows its parent does so whichever of the two is quicker. */
#include "tests/unit/unit.h"

#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"

/* What a grandchild writes before and after it follows its parent, which has died or else waits. */
static const char *grandchild_says(bool orphaned)
{
	static char said[4];
	size_t len = 0;
	int line[2];

	assert_int_equal(pipe(line), 0);
	pid_t middle = child_fork(CHILD_PLAIN, NULL);
	if (middle == 0) {
		pid_t parent = getpid();

		if (child_fork(CHILD_PLAIN, NULL) != 0)
			_exit(!orphaned && wait(NULL) < 0);
		while (orphaned && getppid() == parent)
			sched_yield();
		if (write(line[1], "a", 1) == 1)
			child_follow_parent(SIGKILL);
		_exit(write(line[1], "b", 1) != 1);
	}
	close(line[1]);
	while (len < sizeof(said) - 1 && read(line[0], said + len, 1) == 1)
		len++;
	said[len] = '\0';
	close(line[0]);
	assert_int_equal(waitpid(middle, NULL, 0), middle);
	return said;
}

TEST(a_child_lives_while_its_parent_does)
{
	assert_string_equal(grandchild_says(false), "ab");
}

TEST(a_child_that_asks_too_late_is_signalled_all_the_same)
{
	assert_string_equal(grandchild_says(true), "a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_child_lives_while_its_parent_does),
		cmocka_unit_test(a_child_that_asks_too_late_is_signalled_all_the_same),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
