// SPDX-License-Identifier: 0BSD
/* Terminal modes and signals. */
#include "tui/core/terminal.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "base/alloc.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "tui/core/terminfo.h"
#include "tui/widgets/draw.h"

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"

static const int awaited_signals[] = { SIGWINCH, SIGCHLD, SIGTSTP, SIGCONT,
				       SIGINT,	 SIGTERM, SIGHUP,  SIGQUIT };
static const int fatal_signals[] = { SIGSEGV, SIGBUS,  SIGILL,	SIGFPE,	 SIGABRT, SIGSYS,
				     SIGTRAP, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE };

/* What the signal handlers need. */
static volatile sig_atomic_t arrived[NSIG];
static struct {
	pid_t owner;
	struct termios modes;
	char farewell[256]; /* undoes what curses did to the screen */
	sigset_t open_mask;
	volatile sig_atomic_t entered;
	SCREEN *screen;
} terminal;

static void send_text(const char *text)
{
	file_write_all(STDOUT_FILENO, text, strlen(text));
}

/* Safe in a signal handler, which endwin() is not. */
static void restore(void)
{
	if (getpid() != terminal.owner)
		return;
	if (terminal.entered)
		send_text(terminal.farewell);
	terminal.entered = false;
	tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes);
}

static void note_signal(int signo)
{
	arrived[signo] = 1;
}

static void raise_by_default(int signo)
{
	struct sigaction old, by_default = { .sa_handler = SIG_DFL };
	sigset_t only, mask;

	sigemptyset(&only);
	sigaddset(&only, signo);
	sigaction(signo, &by_default, &old);
	sigprocmask(SIG_UNBLOCK, &only, &mask);
	kill(getpid(), signo);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	sigaction(signo, &old, NULL);
}

void terminal_die(int signo)
{
	restore();
	raise_by_default(signo);
	/* A container's first process cannot signal itself to death. */
	_exit(128 + signo);
}

/* Done before curses starts, which then installs no handlers of its own. */
static void catch_signals(void)
{
	sigset_t awaited;

	sigemptyset(&awaited);
	sigprocmask(SIG_BLOCK, NULL, &terminal.open_mask);
	for (size_t i = 0; i < ARRAY_LEN(awaited_signals); i++) {
		sigaction(awaited_signals[i], &(struct sigaction){ .sa_handler = note_signal },
			  NULL);
		sigaddset(&awaited, awaited_signals[i]);
		sigdelset(&terminal.open_mask, awaited_signals[i]);
	}
	sigprocmask(SIG_BLOCK, &awaited, NULL);
	for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++)
		sigaction(fatal_signals[i], &(struct sigaction){ .sa_handler = terminal_die },
			  NULL);
	/* Saving past RLIMIT_FSIZE is then an error like any other. */
	signal(SIGXFSZ, SIG_IGN);
}

/* NULL for a capability that the terminal lacks. */
static const char *capability(const char *name)
{
	const char *value = tigetstr(name);

	return (intptr_t)value == -1 ? NULL : value;
}

/* $TERMINFO is put back, since workloads inherit the environment. */
static SCREEN *open_fallback(void)
{
	auto_free char *before = xstrdup(getenv("TERMINFO"));
	auto_free char *description = terminfo_fallback();

	setenv("TERMINFO", description, 1);
	SCREEN *screen = newterm(TERMINFO_FALLBACK_NAME, stdout, stdin);
	if (before)
		setenv("TERMINFO", before, 1);
	else
		unsetenv("TERMINFO");
	return screen;
}

static void prepare_farewell(void)
{
	static const char *const names[] = { "sgr0", "cnorm", "rmcup" };
	size_t len = snprintf(terminal.farewell, sizeof(terminal.farewell), PASTE_OFF "\r\n");

	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		const char *text = capability(names[i]) ?: "";

		/* "$<" begins a delay, which only tputs() understands. */
		len += snprintf(terminal.farewell + len, sizeof(terminal.farewell) / 4, "%.*s",
				(int)strcspn(text, "$") % 60, text);
	}
}

int terminal_open(bool colour, struct error *err)
{
	if (tcgetattr(STDIN_FILENO, &terminal.modes) < 0)
		return error_set(err, errno, "cannot read the terminal's modes");
	if (!setlocale(LC_CTYPE, "") || strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
		setlocale(LC_CTYPE, "C");
	terminal.owner = getpid();
	catch_signals();
	terminal.screen = newterm(NULL, stdout, stdin) ?: open_fallback();
	if (!terminal.screen)
		return error_set(err, 0, "cannot start curses; `heptad probe` needs no terminal");
	if (!capability("cup")) {
		terminal_close();
		return error_set(err, 0,
				 "this terminal cannot move its cursor; try `heptad probe`");
	}
	prepare_farewell();
	atexit(restore);
	raw();
	noecho();
	nonl();
	typeahead(-1);
	def_prog_mode();
	if (colour)
		draw_use_colour();
	terminal_enter();
	return 0;
}

void terminal_close(void)
{
	terminal_leave();
	if (!isendwin())
		endwin();
	delscreen(terminal.screen);
	/* Whatever is left of a paste must not reach the shell. */
	tcflush(STDIN_FILENO, TCIFLUSH);
	terminal.owner = 0;
}

void terminal_enter(void)
{
	struct winsize size;

	reset_prog_mode();
	if (!terminal.entered)
		send_text(PASTE_ON);
	terminal.entered = true;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, TRUE);
}

void terminal_leave(void)
{
	if (terminal.entered) {
		send_text(PASTE_OFF);
		endwin();
	}
	terminal.entered = false;
	restore();
}

/* A shell that was killed leaves the terminal with a process group that no longer exists. */
static void reclaim(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);

	if (foreground > 1 && kill(-foreground, 0) < 0 && errno == ESRCH) {
		sighandler_t before = signal(SIGTTOU, SIG_IGN);

		tcsetpgrp(STDIN_FILENO, getpgrp());
		signal(SIGTTOU, before);
	}
}

void terminal_await_key(void)
{
	struct termios modes = terminal.modes;

	reclaim();
	cfmakeraw(&modes);
	modes.c_oflag = terminal.modes.c_oflag;
	tcsetattr(STDIN_FILENO, TCSAFLUSH, &modes);
}

void terminal_suspend(void)
{
	terminal_leave();
	raise_by_default(SIGTSTP);
}

void terminal_poll(struct pollfd *fds, size_t count, int timeout_ms)
{
	struct timespec timeout = { timeout_ms / 1000, timeout_ms % 1000 * 1000000L };
	sigset_t held;

	/* With a descriptor ready, ppoll() leaves signals pending; a flood would starve them. */
	if (ppoll(fds, count, timeout_ms < 0 ? NULL : &timeout, &terminal.open_mask) > 0) {
		sigprocmask(SIG_SETMASK, &terminal.open_mask, &held);
		sigprocmask(SIG_SETMASK, &held, NULL);
	}
}

bool terminal_take_signal(int signo)
{
	bool was = arrived[signo];

	arrived[signo] = 0;
	return was;
}
