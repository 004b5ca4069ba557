"""Every program that the renderer may ask for. The `renderer` fixture checks that it asks for no other."""

import itertools

from render.gpu.batches import ALL_MATERIALS, material_defines

QUALITIES = ["LOW", "HIGH"]
MESHES = ["MESH", "MESH,TEXTURED", "MESH,SKIN", "MESH,TEXTURED,SKIN"]
SHAPES = ["SPHERE", "CAPSULE", "CYLINDER", "COIL", "BOX", "BOX,ROUNDED", "SLAB", "HULL", "FRESH", *MESHES]
CUTOUTS = [f"{mesh},CUTOUT" for mesh in MESHES]
FINISHED = [f"{mesh},FINISHED" for mesh in (*MESHES, *CUTOUTS)]
SAMPLES = ["SAMPLES 0", "SAMPLES 4"]
MATERIALS = [",".join(material_defines(material)) for material in sorted(ALL_MATERIALS)]
# By vertex and fragment shader, lists of defines to choose one from each of. The first shapes what the two pass on.
CHOICES = {
    ("solid", "solid"): [[*SHAPES, *FINISHED], MATERIALS, QUALITIES],
    ("solid", "bending"): [[f"{shape},BENDING" for shape in SHAPES], SAMPLES],
    ("solid", "mirror"): [SHAPES, SAMPLES],
    ("puff", "puff"): [[""], SAMPLES],
    ("silhouette", "silhouette"): [["", "COIL", "ROUNDED", *MESHES, *CUTOUTS], ["", "SHEER", "OUTLINE"]],
    ("clear", "clear"): [["PANE", "GATE", "AURA"]],
    ("plane", "plane"): [QUALITIES, MATERIALS, ["", "MATTE", "PANORAMA"]],
    ("plane", "silhouette"): [[""]],
    ("soft", "soft"): [["ROPE", "CLOTH"], QUALITIES],
    ("soft", "silhouette"): [["ROPE", "CLOTH"], ["", "SHADOW", "OUTLINE"]],
    ("water", "water"): [
        ["TOP", "UNDERSIDE", "SIDE"],
        QUALITIES,
        ["SAMPLES 0", "SAMPLES 4"],
        ["WAVES 0", "WAVES 64"],
        ["", "HOLLOWS"],
        ["", "METAL"],
    ],
    ("liquid", "liquid"): [QUALITIES, ["SAMPLES 0", "SAMPLES 4"], ["", "METAL"]],
    ("liquid", "thickness"): [["SAMPLES 0", "SAMPLES 4"]],
    ("liquid", "silhouette"): [["", "STRIPED", "OUTLINE"]],
    ("line", "line"): [["", "HOLLOWS"]],
    ("screen", "occlusion"): [["", "SMOOTH"]],
    ("screen", "sky"): [["", "SECTION", "PANORAMA"]],
    ("screen", "lens"): [["SHRINK", "GATHER", "MIX"], SAMPLES],
    **{("screen", name): [[""]] for name in ("enlarge", "blur")},
    **{(name, name): [[""]] for name in ("hollow", "text", "sketch", "caustics", "exhaust")},
}


def combinations(choices):
    return [sorted(filter(None, ",".join(chosen).split(","))) for chosen in itertools.product(*choices)]


def is_listed(vertex, fragment, *defines):
    """Return whether a program is among the choices. Any count above zero stands for the largest."""
    largest = {"SAMPLES": "SAMPLES 4", "WAVES": "WAVES 64"}
    defines = [define if define.endswith(" 0") else largest.get(define.split()[0], define) for define in defines]
    return sorted(defines) in combinations(CHOICES[vertex, fragment])
