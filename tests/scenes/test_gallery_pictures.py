from pathlib import Path

from PIL import Image

from scenes import gallery


def test_each_scene_has_one_topic_a_picture_and_a_place_on_the_page():
    assert tuple(name for names in gallery.topics().values() for name in names) == gallery.names()
    page = (Path(__file__).parents[2] / "docs" / "gallery.md").read_text(encoding="utf-8")
    for name in gallery.names():
        assert f"pictures/{name}.jpg" in page, "run: python docs/pictures.py gallery"
        with Image.open(gallery.picture_path(name)) as picture:
            assert picture.size == (640, 360)
