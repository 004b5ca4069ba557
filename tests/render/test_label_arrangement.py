import numpy as np
import pytest

from render.passes.labels import arrange_labels

GIZMO = np.array([[[300.0, 150.0], [420.0, 260.0]]])


@pytest.mark.parametrize(("count", "spread", "least"), [(10, 1, 10), (40, 300, 36), (5000, 400, 40)])
@pytest.mark.parametrize("top", [0, 200])
def test_no_label_covers_another_or_the_gizmo(count, spread, least, top):
    random = np.random.default_rng(count)
    sizes = np.column_stack([random.uniform(30, 90, count), np.full(count, 16)])
    wanted = random.uniform(0, spread, (count, 2)) + np.array([310, top])
    corners, shown = arrange_labels(wanted, sizes, np.ones(count, int), GIZMO, 720)
    lows, highs = np.vstack([GIZMO[:, 0], corners[shown]]), np.vstack([GIZMO[:, 1], (corners + sizes)[shown]])
    overlaps = ((lows[:, None] < highs) & (highs[:, None] > lows)).all(axis=2)
    assert overlaps.sum() == len(lows) and (lows[1:, 1] >= 0).sum() >= least
