"""The manual's examples run and do what it says, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from command_calls import ballast
from pytest import approx
from skin_samples import dog, write_skin

import physics
import scenes

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def run_example(page):
    (code,) = blocks_of(page, "python")
    names = {}
    exec(code, names)
    return names


def load_scene(text):
    Path("example.json").write_text(text, encoding="utf-8")
    return scenes.load("example.json")


def run_command(page, start):
    """Save the files that a page tells its reader to, run its first command that starts so, and return the output."""
    text = (DOCS / page).read_text(encoding="utf-8")
    for name, content in re.findall(r"\bas\s+`([\w.]+)`:\n\n```\w+\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(content, encoding="utf-8")
    line = next(line for block in blocks_of(page, "sh") for line in block.splitlines() if line.startswith(start))
    return ballast(*shlex.split(line, comments=True)[1:])[0]


def test_the_readme_floats_its_crate():
    assert run_example("../README.md")["crate"].submerged == approx(0.3, abs=0.02)


def test_the_python_page_swings_its_ball():
    assert 20 < run_example("python.md")["world"]["pivot"].angle < 40


@pytest.mark.parametrize("page", ["physics.md", "fracture.md", "engines.md", "limits.md"])
def test_python_prints_what_its_comments_say(page, capsys):
    run_example(page)
    promised = re.findall(r"print\(.*\)  # (.*)", blocks_of(page, "python")[0])
    assert promised and capsys.readouterr().out.splitlines() == promised


@pytest.mark.parametrize(
    ("page", "key", "expected"),
    [
        ("water.md", "crate.submerged", approx(0.3, abs=0.02)),
        ("joints.md", "hinge.angle", approx(60, abs=2)),
        ("rope-and-cloth.md", "rope.tension", approx(3 * 40 * 9.81, rel=0.1)),
        ("ragdolls.md", "child/head.position.y", approx(0.1, abs=0.1)),
        ("scene-files.md", "finish +ball", approx(1.1, abs=0.1)),
    ],
)
def test_a_saved_scene_runs_as_its_page_says(page, key, expected):
    assert float(re.search(rf"{key} +(\S+)", run_command(page, "ballast run"))[1]) == expected


def test_the_fit_finds_the_drag():
    output = run_command("experiments.md", "ballast fit")
    assert float(re.search(r"ball\.drag\D+([\d.]+)", output)[1]) == approx(2, abs=0.02)


@pytest.mark.parametrize("page", ["water.md", "ragdolls.md", "video.md"])
def test_the_other_scenes_of_a_page_open_and_step(page, caplog):
    write_skin(Path("Fox.glb"), dog(), moves={"Run": ("LINEAR", {"Tail": (0, 30, 0)})})
    for text in blocks_of(page, "json"):
        physics.World(load_scene(text)).step(2)
    assert not caplog.records


def test_the_ease_skips_a_value_with_one_warning(caplog):
    world = physics.World(load_scene(blocks_of("scene-files.md", "json")[1]))
    world.step(70)
    assert list(world.to_scene().bodies[0].waves[0].direction) == [-1, 0]
    assert len(caplog.records) == 1 and "skipped a value" in caplog.text


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for file, anchor in set(re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose_of(page))):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert not broken
