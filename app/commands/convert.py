"""`ballast convert`: writes a scene as JSON or glTF."""

import argparse
from pathlib import Path

import scenes
from app.commands.flags import declare_changes, declare_seconds
from app.commands.outputs import output_to
from app.commands.scene_setup import compile_for, prepared_scene
from app.commands.terminal import progress, report
from physics.errors import SceneError
from physics.model.scene import Scene
from scenes.gltf.extensions import GLTF_SUFFIXES


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", metavar="IN", help="a scene file, a .gltf or .glb file, or a name from the gallery")
    parser.add_argument("output", type=Path, metavar="OUT", help="a .json, .gltf or .glb file")
    declare_seconds(parser, "bake this much of the motion into the glTF, as an animation")
    declare_changes(parser)


def execute(options: argparse.Namespace) -> None:
    output, suffix = options.output, options.output.suffix.lower()
    if suffix not in (".json", *GLTF_SUFFIXES):
        raise SceneError(f"{output}: the name must end in .json, .gltf or .glb")
    if suffix == ".json" and options.seconds is not None:
        raise SceneError(f"--seconds: only a glTF can hold baked motion; name it {output.with_suffix('.glb')}")
    scene = prepared_scene(options.scene, options.drop, options.set)
    if suffix == ".json":
        scenes.save(scene, output)
    else:
        _write_gltf(scene, output, options.seconds or 0.0)


def _write_gltf(scene: Scene, output: Path, seconds: float) -> None:
    with output_to(str(output)) as file:
        compile_for(scene)
        from render.drawers import color_of
        from scenes.gltf.animation_export import bake
        from scenes.gltf.exporter import GltfExporter

        export = GltfExporter(scene, color_of)
        with progress("Baking") as update:
            bake(export, seconds, update)
        assert file
        file.write(export.builder.packed(binary=output.suffix.lower() == ".glb"))
    for notice in export.notices.lines():
        report(notice)
