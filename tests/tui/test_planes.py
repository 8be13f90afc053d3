# SPDX-License-Identifier: 0BSD
"""The Planes screen, live and from saved reports."""
import json
import shutil

import pytest

from support import ROOT, needs_root, report, run
from tui.driver import CTRL_U, DOWN, ENTER, ESC, UP, Terminal

SAVED = ROOT / "tests/tui/saved/container.json"


def test_the_first_frame_waits_for_no_probe():
    with Terminal(["heptad"]) as heptad:
        heptad.see("just now")
        first = heptad.raw[:heptad.raw.index(b"Quit")]
        assert first.count(b". running") == 7


def test_the_cursor_goes_to_the_first_refusal_and_leads_to_its_cause():
    with Terminal(["wall", "--errno", "unshare:1", "--", "heptad"]) as heptad:
        heptad.see("just now", "1 seccomp filter", r"^> \w \w+ +- DENIED")
        heptad.select("N identity").press(ENTER).see(r"^> .*- DENIED +unshare\(.*= EPERM")
        heptad.press("d").see(r"\[2 Diagnose\]", "PROVEN|LIKELY", "filter")
        heptad.press(ESC, ESC).see(r"\[1 Planes\]", r"^> .*- DENIED +unshare")


def test_a_report_is_saved_and_opened_as_saved(scratch):
    (scratch / "mine.json").write_text("precious")
    with Terminal(["heptad"]) as heptad:
        heptad.see("just now").save_as("missing/x.json").see("No such file")
        heptad.press(CTRL_U).paste("mine.json").press(ENTER).see("Replace it").press("n").gone("Replace it")
        assert (scratch / "mine.json").read_text() == "precious"
        heptad.save_as("mine.json").see("Replace it").press("y").see("Saved")
        heptad.press("o").paste("mine.json").press(ENTER).see("SAVED", "says nothing about this machine")
        heptad.press("r").see("just now").gone("SAVED")
    saved = json.loads((scratch / "mine.json").read_text())
    assert [probe["id"] for probe in saved["probes"]] == \
        [probe["id"] for probe in report("heptad", "probe", "--json")["probes"]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_from_another_editor_opens(scratch, encoding):
    (scratch / "r.json").write_bytes(SAVED.read_text().replace("\n", "\r\n").encode(encoding))
    with Terminal(["heptad", "--open", "r.json"]) as heptad:
        heptad.see("Seen on web-1", "- DENIED")


@pytest.mark.parametrize("content", ["", '{"schema": 1, "report": "pro', '{"schema": 9, "report": "probe"}',
                                     '{"schema": 1, "report": "plan"}', "memroy = 1G"])
def test_a_bad_file_is_refused_by_name(scratch, content):
    (scratch / "bad").write_text(content)
    with Terminal(["heptad", "--open", "bad"]) as heptad:
        assert heptad.wait_exit() == 2
        assert heptad.raw.count(b"\n") == 1 and b"bad" in heptad.raw and heptad.restored()


@needs_root
def test_results_go_stale_when_the_epoch_moves():
    with Terminal(["unshare", "--net", "heptad"]) as heptad:
        heptad.see("just now")
        assert "STALE" not in heptad.text
        run("nsenter", "-t", heptad.process.pid, "--net", shutil.which("ip"), "link", "set", "lo", "up",
            check=True)
        heptad.until(lambda: "STALE" in heptad.press(DOWN, UP).text, "the results to go stale")
        heptad.see("Press r to probe again").press("r").see("Something failed", "just now")


@pytest.mark.parametrize("saved, keys, page", [
    ("container.json", [ENTER, ENTER], "^Asks"), ("mount.json", [ENTER], "^Evidence"),
    ("mount.json", ["f"], "^Fixes for")])
def test_a_saved_report_is_labelled_on_the_pages_behind_it(saved, keys, page):
    with Terminal(["heptad", "--open", SAVED.with_name(saved)]) as heptad:
        heptad.see("SAVED").press(*keys).gone("w Save report").see(page, "Esc Back", "SAVED")
