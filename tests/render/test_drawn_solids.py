import moderngl
import numpy as np
import pytest
import trimesh
from pictures import (
    ABOVE,
    FLOOR,
    FRONT,
    MAGENTA,
    SUN,
    box_around,
    changed,
    color_at,
    differs,
    frame_of,
    magenta,
    picture,
)
from PIL import Image
from pytest import approx

from physics.model.bodies import Dummy, Rigid
from physics.model.fields import GateField
from physics.model.settings import Camera
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Sphere
from physics.model.water import Water
from render.drawers import color_of
from render.options import DrawOptions
from render.renderer import Renderer

WEDGE = ((-1, -0.5, 0), (1, -0.5, 0), (0, 0.5, 0), (0, 0, -1))
# So far off that perspective hardly counts: a metre is 60 pixels.
FAR = Camera(position=(0, 0, 100), target=(0, 0, 0), fov=np.degrees(2 * np.arctan(0.02)))


@pytest.fixture
def flag(tmp_path):
    """A sheet that is red at the top left, green at the top right and blue below."""
    image = np.zeros((16, 16, 3), "u1")
    image[:8, :8, 0] = image[:8, 8:, 1] = image[8:, :, 2] = 255
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.fromarray(image))
    trimesh.Trimesh(
        np.column_stack([4 * corners - 2, np.zeros(4)]),
        [(0, 1, 2), (0, 2, 3)],
        visual=trimesh.visual.TextureVisuals(corners, material),
    ).export(tmp_path / "flag.glb")
    return tmp_path / "flag.glb"


@pytest.mark.parametrize("quality", ["low", "high"])
@pytest.mark.parametrize(
    ("shape", "left", "right", "top", "area"),
    [
        (Sphere(radius=1), -1, 1, 1, np.pi),
        (Box(size=(2, 1, 1), position=(1, 0, 0)), 0, 2, 0.5, 2),
        (Cylinder(radius=0.5, height=3, rotation=(0, 0, 90)), -1.5, 1.5, 0.5, 3),
        (Cylinder(radius=1, rotation=(90, 0, 0)), -1, 1, 1, np.pi),
        (Capsule(radius=0.5, height=2), -0.5, 0.5, 1.5, 2 + np.pi / 4),
        (Hull(points=WEDGE), -1, 1, 0.5, 1),
    ],
)
def test_each_shape_has_its_own_outline(renderer, quality, shape, left, right, top, area):
    mask = differs(
        *(
            picture(renderer, frame_of(Rigid(shapes=(shape,), color="#402040", visible=visible)), FAR, quality=quality)
            for visible in (True, False)
        ),
        by=50,
    )
    assert box_around(mask)[:3] == approx((160 + 60 * left, 160 + 60 * right, 120 - 60 * top), abs=1.5)
    assert mask.sum() == approx(3600 * area, rel=0.04)


@pytest.mark.parametrize("quality", ["low", "high"])
@pytest.mark.parametrize(("size", "out"), [(1, 0), (0.016, 0), (20, 0), (0.016, 1e4)])
def test_a_shadow_falls_away_from_the_sun_at_any_scale(renderer, quality, size, out):
    origin = np.array([out, 0, out])
    ball = Rigid(shapes=(Sphere(radius=size / 2),), position=tuple(origin + (0, 2 * size, 0)))  # noqa: RUF005
    camera = Camera(position=tuple(origin + size * np.array(ABOVE.position)), target=tuple(origin))
    with_ball, without = (
        picture(renderer, frame_of(*nodes), camera, quality=quality) for nodes in ((FLOOR, ball), (FLOOR,))
    )
    shift = 2 * size * SUN / SUN[1] * (1, 0, 1)
    assert color_at(with_ball, camera, origin - shift).sum() < 0.85 * color_at(without, camera, origin - shift).sum()
    assert color_at(with_ball, camera, origin + shift) == approx(color_at(without, camera, origin + shift), abs=1)


def test_shadows_show_when_the_camera_aims_far_beyond_the_scene(renderer):
    camera = Camera(position=ABOVE.position, target=(0, -6000, -6000))
    image = picture(renderer, frame_of(FLOOR, Rigid(position=(0, 2, 0))), camera)
    shift = 2 * SUN / SUN[1] * (1, 0, 1)
    assert color_at(image, camera, -shift).sum() < 0.85 * color_at(image, camera, shift).sum()


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_lit_top_is_even_and_shows_its_own_colour(renderer, quality):
    slab = Rigid(shapes=(Box(size=(30, 1, 30)),), color="#c05030")
    middle = picture(renderer, frame_of(slab), ABOVE, quality=quality)[100:140, 120:200]
    assert abs(middle - (0xC0, 0x50, 0x30)).max() < 14
    assert np.ptp(middle, axis=(0, 1)).max() < 4


def test_the_ground_stays_as_it_is_while_a_lone_body_flies_off(renderer):
    camera = Camera(position=(0, 1, 3), target=(0, 1, 0))
    near, far = (picture(renderer, frame_of(FLOOR, Rigid(position=(0, 1, z))), camera) for z in (-30, -150))
    assert not differs(near, far, by=2)[135:].any()


def test_a_scene_looks_the_same_ten_kilometres_out(renderer):
    def seen_at(x):
        die = Rigid(shapes=(Box(size=(0.016,) * 3),), position=(x, 0.008, x), rotation=(0, 30, 0))
        return picture(renderer, frame_of(FLOOR, die), Camera(position=(x + 0.03, 0.04, x + 0.06), target=(x, 0, x)))

    assert differs(seen_at(0), seen_at(1e4), by=25).mean() < 0.001


@pytest.mark.parametrize("shape", [Sphere(), Cylinder(), Capsule()])
@pytest.mark.parametrize("rotation", [(0, 40, 0), (0, 0, 40)])
def test_round_shapes_show_their_spin(renderer, shape, rotation):
    still, turned = (
        picture(renderer, frame_of(Rigid(shapes=(shape,), rotation=turn)), FAR) for turn in ((0, 0, 0), rotation)
    )
    assert differs(still, turned).sum() > 100


def test_motion_is_interpolated(renderer):
    before = frame_of(Rigid(color=MAGENTA))
    image = picture(renderer, changed(before, centers=[(2.0, 0, 0)]), FAR, previous=before, blend=0.25)
    assert box_around(magenta(image))[:2].mean() == approx(190, abs=1)


def test_a_texture_is_the_right_way_up_and_shows_from_behind(renderer, flag):
    frame = frame_of(Rigid(visual=str(flag)))
    for camera in (FRONT, Camera(position=(0, 0, -8), target=(0, 0, 0))):
        image = picture(renderer, frame, camera)
        colors = [color_at(image, camera, point) for point in ((-1, 1, 0), (1, 1, 0), (0, -1, 0))]
        assert np.argmax(colors, axis=1).tolist() == [0, 1, 2] and np.max(colors, axis=1).min() > 110


def test_vertex_colours_show_unless_the_body_has_a_colour(renderer, tmp_path):
    cube = trimesh.creation.box()
    cube.visual.vertex_colors = (0, 200, 0, 255)
    cube.export(tmp_path / "cube.ply")
    shapes = (Mesh(file=str(tmp_path / "cube.ply"), scale=(2, 1, 1)),)
    own, painted = (picture(renderer, frame_of(Rigid(shapes=shapes, color=color)), FAR) for color in (None, MAGENTA))
    assert own[120, 160] == approx((0, 200, 0), abs=35)
    assert box_around(magenta(painted)) == approx((100, 220, 90, 150), abs=1.5)


def test_a_mesh_outlives_its_file(renderer, flag):
    picture(renderer, frame_of(Rigid(visual=str(flag))))
    flag.unlink()
    assert magenta(picture(renderer, frame_of(Rigid(visual=str(flag), color=MAGENTA)))).sum() > 10000


def test_picked_colours_are_stable_varied_and_grey_for_dummies():
    assert color_of(Rigid(name="a")) == color_of(Rigid(name="a", position=(1, 2, 3)))
    assert len({color_of(Rigid(name=f"box {n}")) for n in range(20)}) > 4
    assert np.ptp(list(bytes.fromhex(color_of(Dummy())[1:]))) < 20


def test_draw_calls_do_not_grow_with_bodies(renderer, flag):
    def calls(count):
        bodies = [
            Rigid(shapes=(shape,), position=(n / count, 0, 0), label=f"{n}")
            for n in range(count)
            for shape in (
                Box(),
                Sphere(),
                Capsule(),
                Cylinder(),
                Mesh(file=str(flag), collision="hull"),
                Hull(points=(*WEDGE, (0, 1 + n / count, 0))),
            )
        ]
        picture(renderer, frame_of(FLOOR, *bodies), size=(64, 48), collision_shapes=True, centers_of_mass=True)
        return renderer.draw_calls

    assert calls(2) == calls(60)


def test_nothing_stays_on_the_gpu_unused(ctx, flag, monkeypatch):
    spare, made = ctx.simple_framebuffer((1, 1)), []

    def recording(make):
        def recorded(*arguments, **options):
            made.append(make(*arguments, **options))
            return made[-1]

        return recorded

    def alive():
        return sum(not isinstance(held.mglo, moderngl.InvalidObject) for held in made)

    for name in (
        "buffer",
        "texture",
        "depth_texture",
        "vertex_array",
        "framebuffer",
        "renderbuffer",
        "depth_renderbuffer",
        "program",
    ):
        monkeypatch.setattr(moderngl.Context, name, recording(getattr(moderngl.Context, name)))
    renderer, counts = Renderer(ctx), []
    for turn in range(3):
        busy = frame_of(
            FLOOR,
            Rigid(visual=str(flag), label=f"{turn}"),
            Rigid(shapes=(Hull(points=WEDGE),)),
            Water(tank=True),
            GateField(),
            caption="text",
        )
        picture(renderer, busy, size=(64 + turn, 48), selected=1, collision_shapes=True)
        with_mesh = alive()
        picture(renderer, frame_of(FLOOR), size=(64 + turn, 48))
        counts.append(alive())
    assert counts[0] == counts[2] < with_mesh
    spare.use()
    renderer.release()
    assert alive() == 0


def test_the_texture_is_opaque_and_lasts_until_the_size_changes(renderer):
    frame = frame_of(Water(tank=True), Rigid(label="text"))
    low, high = (
        renderer.draw(frame, frame, 1, ABOVE, (64, 48), DrawOptions(quality=quality, selected=1))
        for quality in ("low", "high")
    )
    assert low is high and set(high.read()[3::4]) == {255}
    assert renderer.draw(frame, frame, 1, ABOVE, (0, 1), DrawOptions()).size == (1, 1)
