"""The benchmarks run in Ballast alone, and report what they measure."""

import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import accuracy, convergence, dam_break, pouring, report, speed
from benchmarks.engines.ballast import Ballast
from benchmarks.engines.base import Unsupported
from benchmarks.engines.splishsplash import Dfsph
from benchmarks.experiments import TOPICS
from benchmarks.rigs import RIGS
from scenes.gallery.pouring import MARTIN_MOYCE


class OnTheMoon(Ballast):
    """A peer that is wrong by a known amount, and has no water."""

    title = "Moon"

    def __init__(self, setup, effort=None):
        if setup.water_density:
            raise Unsupported
        super().__init__(replace(setup, gravity=[part / 6 for part in setup.gravity]))


def experiment(title):
    return next(one for topic in TOPICS.values() for one in topic if one.title.startswith(title))


@pytest.mark.parametrize("topic", TOPICS)
def test_every_experiment_measures_something(topic):
    for one in TOPICS[topic]:
        assert math.isfinite(accuracy.error_of(one, Ballast)), one.title


def test_errors_are_against_the_closed_form_and_losses_are_listed():
    topics = {"Some": [experiment("Free fall"), experiment("Draft of a slab")]}
    tables, losses = accuracy.results(topics, [Ballast, OnTheMoon]).split("Where Ballast loses")
    assert "-83.3%" in tables and "n/a" in tables and "Free fall" not in losses
    assert "Free fall" in accuracy.results(topics, [OnTheMoon, Ballast]).split("Where Ballast loses")[1]


def test_speed_steps_each_rig_and_judges_it(monkeypatch, capsys):
    monkeypatch.setattr(speed, "SPEED_PEERS", (OnTheMoon,))
    speed.main([*(f"{name}=4" for name in RIGS), "--steps", "30"])
    printed = capsys.readouterr().out
    assert [printed.count(word) for word in ("sag", "mean height", "widest gap", "drove")] == [6, 6, 4, 2]
    assert "falls" not in printed and "in the ground" not in printed


class Shaky(Ballast):
    """A peer whose stacks fall unless it is given four times the effort."""

    title = "Shaky"

    def __init__(self, setup, effort=None):
        super().__init__(setup if effort == 4 else replace(setup, gravity=(20, -9.81, 0)))


def test_a_peer_whose_stack_falls_gets_no_ratio_until_it_is_tuned():
    row = speed.results([replace(RIGS["tower"], size=3, steps=40)], [Ballast, Shaky]).splitlines()[-1]
    engine, _, ratio, end, effort, _, tuned_ratio, tuned_end = (cell.strip() for cell in row.split("|")[3:-1])
    assert (engine, ratio, end, effort) == ("Shaky", "–", "falls", "4×")
    assert float(tuned_ratio) > 0 and tuned_end.startswith("sag")


@pytest.mark.parametrize(("command", "peers"), [(speed, "SPEED_PEERS"), (accuracy, "ACCURACY_PEERS")])
def test_a_missing_peer_says_how_to_install_it(command, peers, monkeypatch, capsys):
    monkeypatch.setattr(command, peers, (OnTheMoon,))
    monkeypatch.setattr(OnTheMoon, "module", "an_engine_that_is_not_installed")
    with pytest.raises(SystemExit, match="2"):
        command.main([])
    assert 'pip install ".[benchmarks]"' in capsys.readouterr().err


@pytest.mark.parametrize("name", ["accuracy.md", "performance.md"])
def test_writing_replaces_the_results_and_keeps_the_prose(name, tmp_path):
    old, page = (report.DOCS / name).read_text(encoding="utf-8"), tmp_path / name
    page.write_text(old, encoding="utf-8")
    report.publish("μ = 1", page)
    start, end = "<!-- measured: start -->", "<!-- measured: end -->"
    before, after = old.split(start)[0], old.split(end)[1]
    assert page.read_text(encoding="utf-8") == f"{before}{start}\nμ = 1\n{end}{after}"


def test_the_convergence_table_has_a_row_for_each_chosen_machine(capsys):
    convergence.main(["golf", "superball"])
    rows = [line for line in capsys.readouterr().out.splitlines() if line.endswith("|")][2:]
    assert [row.split("|")[1].strip() for row in rows] == ["A superball with backspin", "A golf drive"]
    with pytest.raises(SystemExit):
        convergence.main(["no such machine"])


class TenthAhead(dam_break.LiquidSolver):
    """A front that is known: a tenth ahead of the measured one, with one particle of spray far beyond the tank."""

    def __init__(self, spacing):
        self.spacing, self.time = spacing, 0

    def step(self):
        self.time += 0.001
        return self.time

    def positions(self):
        front = 1.1 * 0.4 * np.interp(self.time * math.sqrt(2 * 9.81 / 0.4), *np.array(MARTIN_MOYCE).T)
        return np.array([[front - self.spacing / 2, 0.1, 0.1]] * 1999 + [[9, 0.1, 0.1]])


def test_a_dam_breaks_front_is_scored_behind_the_spray_and_only_as_far_as_the_run_went():
    run = dam_break.run(TenthAhead, 16, 0.4, "perf_counter")
    assert run.front_errors == pytest.approx([0.1] * 4, abs=0.002)
    assert (run.particles, run.steps, run.escaped) == (2000, 399, 1)


def test_pouring_times_each_rig_and_skips_a_missing_peer(monkeypatch, capsys):
    monkeypatch.setattr(Dfsph, "module", "an_engine_that_is_not_installed")
    pouring.main(["--across", "8", "--spacing", "0.05", "--seconds", "0.2", "--runs", "1"])
    printed = capsys.readouterr()
    rows = [[cell.strip() for cell in line.split("|")[1:3]] for line in printed.out.splitlines() if "|" in line]
    counts = dict(rows)
    assert "DFSPH is skipped" in printed.err and "DFSPH" not in counts and counts["Ballast"] == "1,280"
    assert counts["Flood"] == "1,920" and counts["Ten times as wide"] == "19,200"
    assert int(counts["Ten times as fine"].replace(",", "")) == pytest.approx(19_200, rel=0.03)
