"""Every shader passes Khronos's reference compiler, which is stricter than Mesa's."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from shader_variants import CHOICES, combinations

import shaders
from app.window.ui import ui_renderer
from physics.model.look import PRESETS, Look
from render.geometry.layout import STEEL
from render.gpu.batches import material_defines
from render.lighting import lighting_of

FOLDER = Path(shaders.__file__).parent


@pytest.fixture
def glslang(tmp_path):
    """Returns its complaints about some texts, by file name."""
    program = shutil.which("glslangValidator") or shutil.which("glslang")
    if not program and not shutil.which("dpkg"):
        pytest.skip("needs glslang")
    assert program, "glslang is missing: sudo apt install glslang-tools"

    def complaints(texts, *flags):
        for name, text in texts.items():
            (tmp_path / name).write_text(text, encoding="ascii")  # GLSL's characters are a part of ASCII.
        done = subprocess.run([program, *flags, *texts], cwd=tmp_path, capture_output=True, text=True)
        return f"{done.returncode}: {done.stdout}{done.stderr}" if done.returncode else ""

    return complaints


def texts_of(pair, defines):
    names = f"{pair[0]}.vert", f"{pair[1]}.frag"
    return {"-".join([*defines, name]).replace(" ", ""): shaders.source(name, defines) for name in names}


@pytest.mark.parametrize("pair", CHOICES, ids="-".join)
def test_every_variant_compiles_and_the_stages_link(glslang, pair):
    first, *others = CHOICES[pair]
    variants = [texts_of(pair, defines) for defines in combinations(CHOICES[pair])]
    assert not glslang({name: text for texts in variants for name, text in texts.items()})
    # Linking takes a process for each program.
    for defines in combinations([first, *(choices[-1:] for choices in others)]):
        assert not glslang(texts_of(pair, defines), "-l")


@pytest.mark.parametrize("preset", PRESETS)
def test_a_presets_light_compiles_as_constants(glslang, preset):
    light = lighting_of(Look(preset=preset)).uniforms
    stages = {"solid.frag": ["BOX", "HIGH", *material_defines(STEEL)], "plane.frag": ["LOW"], "sky.frag": []}
    texts = {name: shaders.source(name, defines, light) for name, defines in stages.items()}
    assert "const vec3 sunlight" in texts["sky.frag"] and not glslang(texts)


def test_the_shaders_of_the_panels_link(glslang):
    assert not glslang({"ui.vert": ui_renderer.VERTEX_SHADER, "ui.frag": ui_renderer.FRAGMENT_SHADER}, "-l")


def test_stages_that_disagree_are_found(glslang):
    fragment = ui_renderer.FRAGMENT_SHADER.replace("in vec4 tint", "in float tint")
    assert "tint" in glslang({"ui.vert": ui_renderer.VERTEX_SHADER, "ui.frag": fragment}, "-l")


def test_no_shader_or_condition_is_left_out():
    files = {name for vertex, fragment in CHOICES for name in (f"{vertex}.vert", f"{fragment}.frag")}
    assert files == {path.name for path in FOLDER.iterdir() if path.suffix in (".vert", ".frag")}
    text = "".join(map(shaders.source, files))
    asked = {word for line in re.findall(r"^#(?:el)?if.*", text, re.M) for word in re.findall(r"[A-Z_]+", line)}
    given = {define.split()[0] for choices in CHOICES.values() for own in combinations(choices) for define in own}
    assert asked <= given | set(re.findall(r"^#define (\w+)", text, re.M))
