// SPDX-License-Identifier: 0BSD
/* `heptad probe`: measure the planes. */
#include "cli/board.h"
#include "cli/command.h"
#include "probes/net.h"

static int measure(const struct arguments *args, const struct strlist *ids,
		   struct probe_report *out, struct error *err)
{
	const char *target = arguments_get(args, "target");
	struct sockaddr_storage address;

	if (target && !net_endpoint_parse(target, &address))
		return error_set(err, 0,
				 "--target '%s' is not a numeric ADDRESS:PORT, such as "
				 "203.0.113.7:443 or [2001:db8::1]:443",
				 target);
	if (ids->count) {
		probe_named((const char *const *)ids->items, out);
		probe_report_describe(out);
	} else {
		probe_all(out);
	}
	if (target)
		probe_target(&address, out);
	return 0;
}

static int load(const struct arguments *args, const struct strlist *ids, struct probe_report *out,
		struct error *err)
{
	size_t kept = 0;

	if (arguments_get(args, "target"))
		return error_set(err, 0, "--target measures now, and --from shows what was saved");
	if (probe_report_load(arguments_get(args, "from"), out, err) < 0)
		return -1;
	for (size_t i = 0; i < out->count; i++)
		if (!ids->count || strlist_has(ids, out->findings[i].id))
			out->findings[kept++] = out->findings[i];
	out->count = kept;
	return 0;
}

static int run(const struct arguments *args, struct error *err)
{
	auto_probe_report struct probe_report report = { 0 };
	auto_strlist struct strlist ids = { 0 };

	if (args->workload.count)
		return error_set(err, 0, "probe runs no command (did you mean heptad why -- %s?)",
				 args->workload.items[0]);
	if (probe_select(&args->words, &ids, err) < 0 ||
	    (arguments_get(args, "from") ? load : measure)(args, &ids, &report, err) < 0)
		return -1;
	if (args->json) {
		json_t *document = probe_report_to_json(&report);

		json_put(document, "saved", json_boolean(report.saved));
		print_json(document);
		return EXIT_MATCHED;
	}
	board_print(&report);
	print_blank(stdout);
	if (ids.count || arguments_get(args, "all") || arguments_get(args, "target")) {
		board_print_findings(&report);
		return EXIT_MATCHED;
	}
	print_line(stdout, INK_PLAIN,
		   "heptad probe PLANE lists the evidence; "
		   "heptad why -- COMMAND explains a failure.");
	return EXIT_MATCHED;
}

const struct command probe_command = {
	.name = "probe",
	.summary = "Measure the seven planes",
	.usage = "[FLAGS] [PLANE|PROBE...]",
	.about =
		"Tries a few hundred harmless operations in throwaway children, and shows what "
		"heptad itself may do here. The planes are identity, syscall, path, network, device, "
		"resource and virtualization. Name a plane, a probe or the start of an id to list "
		"each call with its result. The status is 0 whatever was found.",
	.example = "heptad probe\nheptad probe identity device.kvm\nheptad probe --json >host.json",
	.flags =
		(const struct flag[]){
			{ "all", NULL, "List every probe below the board" },
			{ "from", "FILE", "Show a saved report instead of measuring" },
			{ "target", "ADDRESS:PORT", "Also open a TCP connection to this address" },
			{ 0 },
		},
	.run = run,
};
