"""Groups the many nodes of a skeleton into the few segments that become rigid bones."""

import math
import re
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from physics.geometry.arrays import Flags, Floats, Integers, dots, lengths
from physics.geometry.gltf.nodes import NodeTree
from physics.geometry.triangles import area_vectors
from physics.ragdoll.skin_files import SkinFile

_SAMPLES: Final = 12_000
# A point belongs to each node whose claim is at least this share of the greatest, so that shapes overlap at joints.
_OWNING: Final = 0.7
_MOST_SEGMENTS: Final = 18
# Sizes are in units of the root of the skin's area. A human hand is about 0.15, and a whole finger 0.06.
_SMALLEST: Final = 0.09
_BONE_RADIUS: Final = 0.01
# Segments within this factor of each other may be a left and a right, so both are merged or neither.
_ALIKE: Final = 1.06
# A limb's first bone is a collar bone, or the like, if it is this much shorter than the second.
_STUB: Final = 0.6
_HELPER: Final = re.compile(r"twist|(?<![ts])roll|helper|correct|clavicle|collar|finger|thumb|jaw|eye|breast", re.I)
_LIMB_PART: Final = re.compile(r"upper_?arm|fore_?arm|thigh|shin", re.I)


@dataclass(eq=False)
class Segment:
    """A group of nodes that will be one rigid bone, and its place in the tree of such groups."""

    nodes: list[int]  # The first is where it joins its parent.
    anchor: Floats
    points: Floats  # Of the skin that it moves most.
    on_prop: Flags  # For each point.
    areas: dict[int, float]  # By node, as shares of the whole skin's.
    parent: "Segment | None" = None
    children: "list[Segment]" = field(default_factory=list)

    @property
    def center(self) -> Floats:
        """The middle of its skin's bounding box."""
        return np.asarray((self.points.min(axis=0) + self.points.max(axis=0)) / 2)

    @property
    def tip(self) -> Floats:
        """The end of the line that runs along it from its anchor."""
        if len(self.children) > 1 and self.parent:
            return 2 * self.anchor - self.parent.anchor
        return self.children[0].anchor if self.children else 2 * self.center - self.anchor

    @property
    def length(self) -> float:
        """The distance from its anchor to its farthest child or, with none, to its farthest point."""
        ends = np.array([child.anchor for child in self.children]) if self.children else self.points
        return float(lengths(ends - self.anchor).max())

    def family(self) -> "list[Segment]":
        """Return itself and its descendants, each after its parent."""
        found, stack = [], [self]
        while stack:
            found.append(stack.pop())
            stack += reversed(found[-1].children)
        return found

    def attach(self, parent: "Segment") -> None:
        """Move it under another parent."""
        if self.parent:
            self.parent.children.remove(self)
        self.parent = parent
        parent.children.append(self)

    def absorb(self, child: "Segment") -> None:
        """Merge a child into it, and adopt that one's children."""
        self.children.remove(child)
        for grandchild in list(child.children):
            grandchild.attach(self)
        self.nodes += child.nodes
        self.areas |= child.areas
        self.points = np.concatenate([self.points, child.points])
        self.on_prop = np.concatenate([self.on_prop, child.on_prop])


@dataclass(frozen=True, eq=False)
class _Samples:
    """A skin's vertices, and points strewn evenly over it: vertices alone would miss the middle of a plain limb."""

    points: Floats  # Once for each node that owns it.
    owners: Integers
    on_prop: Flags
    shares: Floats  # Of the area, by node.
    contact: Floats  # How much skin each two nodes both move.
    area: float


def segments_of(file: SkinFile) -> list[Segment]:
    """Group a skin's nodes into segments. The root comes first, and each of the rest after its parent."""
    skin = _sample_skin(file)
    by_node = {
        node: Segment([node], file.skeleton.rest[node, :3, 3], skin.points[own], skin.on_prop[own], {node: share})
        for node, share in enumerate(skin.shares.tolist())
        if (own := skin.owners == node).any()
    }
    root = _link_segments(by_node, file, skin.contact)
    for segment in root.family()[:0:-1]:
        if segment.parent and _is_helper(segment, segment.parent, file.skeleton.names):
            segment.parent.absorb(segment)
    _merge_small(root, math.sqrt(skin.area), None)
    for segment in root.family():
        if segment.parent and (_is_toe(segment, file.bounds) or _is_stub(segment, segment.parent)):
            segment.parent.absorb(segment)
    _merge_small(root, math.sqrt(skin.area), _MOST_SEGMENTS)
    while root.children and sum(root.areas.values()) < _SMALLEST**2:
        root.absorb(max(root.children, key=lambda child: len(child.family())))
    root.anchor = root.center
    return root.family()


def _is_stub(segment: Segment, parent: Segment) -> bool:
    """Return whether it is a short bone at a fork, such as a neck or a collar bone.

    A pair of limbs with only three bones each has none.
    """
    if len(parent.children) < 2 or len(segment.children) != 1 or len(segment.children[0].children) > 1:
        return False
    alike = [other for other in parent.children if abs(other.length - segment.length) <= 0.1 * segment.length]
    is_plain_limb = len(alike) > 1 and len(segment.family()) == 3
    return not is_plain_limb and segment.length < _STUB * segment.children[0].length


def _is_toe(segment: Segment, bounds: Floats) -> bool:
    """Return whether it ends a leg of four or more bones, and lies on the ground."""
    above = segment.parent
    for _ in range(3):
        if above is None or len(above.children) > 1:
            return False
        above = above.parent
    return not segment.children and segment.anchor[1] - bounds[0, 1] < 0.05 * np.ptp(bounds[:, 1])


def _sample_skin(file: SkinFile) -> _Samples:
    """Strew points over a skin, and give each to the nodes that move it most and lie nearest."""
    from scipy.sparse import csr_array, vstack

    starts = np.cumsum([0, *(len(patch.vertices) for patch in file.patches)])
    vertices = np.concatenate([patch.vertices for patch in file.patches])
    triangles = np.concatenate([patch.triangles + start for patch, start in zip(file.patches, starts, strict=False)])
    on_prop = np.repeat([patch.is_prop for patch in file.patches], np.diff(starts))

    def rows_of(columns: Integers, values: Floats, width: int) -> csr_array:
        rows = np.repeat(np.arange(len(columns)), columns.shape[1])
        return csr_array((values.ravel(), (rows, columns.ravel())), (len(columns), width))

    weights = vstack([rows_of(patch.nodes, patch.weights, len(file.skeleton.parents)) for patch in file.patches])
    areas = np.cumsum(lengths(area_vectors(vertices, triangles)))
    chosen = triangles[np.searchsorted(areas, (np.arange(_SAMPLES) + 0.5) / _SAMPLES * areas[-1])]
    blend = rows_of(chosen, np.random.default_rng(0).dirichlet(np.ones(3), _SAMPLES), len(vertices))
    strewn = blend @ weights
    points = np.concatenate([blend @ vertices, vertices])
    every = vstack([strewn, weights]).tocoo()
    # Weights are often loose, as where an arm drags half the back, so nearness to the bone counts too.
    totals = np.ravel(strewn.sum(axis=0))
    centers = strewn.T @ points[:_SAMPLES] / np.maximum(totals, 1e-12)[:, None]
    gaps = _distances(points[every.row], every.col, file.skeleton, centers, totals > 0)
    every.data = every.data / (gaps / math.sqrt(areas[-1]) + _BONE_RADIUS) ** 2
    owned = every.data >= _OWNING * np.ravel(every.max(axis=1).toarray())[every.row]
    rows, owners = every.row[owned], every.col[owned]
    return _Samples(
        points[rows],
        owners,
        np.concatenate([on_prop[chosen[:, 0]], on_prop])[rows],
        np.bincount(owners, rows < _SAMPLES) / (rows < _SAMPLES).sum(),
        (strewn.T @ strewn).toarray(),
        float(areas[-1]),
    )


def _distances(points: Floats, nodes: Integers, skeleton: NodeTree, centers: Floats, has_skin: Flags) -> Floats:
    """Return each point's distance from its node's line.

    That runs to the node's only child with skin, or else through the middle of its skin.
    """
    starts, parents = skeleton.rest[:, :3, 3], np.array(skeleton.parents)
    lines = 2 * (centers - starts) * has_skin[:, None]
    children = np.flatnonzero(has_skin & (parents >= 0))
    only = children[np.bincount(parents[children])[parents[children]] == 1]
    lines[parents[only]] = starts[only] - starts[parents[only]]
    offsets, lines = points - starts[nodes], lines[nodes]
    along = (dots(offsets, lines) / np.maximum(dots(lines, lines), 1e-300)).clip(0, 1)
    return lengths(offsets - along[:, None] * lines)


def _link_segments(by_node: dict[int, Segment], file: SkinFile, contact: Floats) -> Segment:
    """Join the segments into one tree, and return its root.

    Where a rig hangs a foot from a control rather than its shin, the skin decides.
    """
    for node, segment in by_node.items():
        if parent := next((by_node[above] for above in file.skeleton.lineage(node)[1:] if above in by_node), None):
            segment.attach(parent)
    for node, segment in by_node.items():
        inside = [member.nodes[0] for member in segment.family()]
        outside = list(by_node.keys() - inside)
        if segment.parent and contact[node, outside].any():
            above = [link for link in file.skeleton.lineage(node)[1:] if link in by_node]
            if not contact[np.ix_(inside, above)].any():
                segment.parent.children.remove(segment)
                segment.parent = None
    loose = [segment for segment in by_node.values() if not segment.parent]
    root = max(loose, key=lambda top: sum(member.areas[member.nodes[0]] for member in top.family()))
    loose.remove(root)
    while loose:
        family = root.family()
        nodes, centers = [member.nodes[0] for member in family], np.array([member.center for member in family])
        shared = contact[np.ix_([top.nodes[0] for top in loose], nodes)]
        closeness = shared if shared.any() else -lengths(np.array([top.center for top in loose])[:, None] - centers)
        top, member = np.unravel_index(closeness.argmax(), closeness.shape)
        loose.pop(top).attach(family[member])
    return root


def _is_helper(segment: Segment, parent: Segment, names: list[str]) -> bool:
    """Return whether a segment is a prop, or only shapes the skin of its parent."""
    name = names[segment.nodes[0]]
    parts = [found[0].lower() for text in (name, names[parent.nodes[0]]) if (found := _LIMB_PART.search(text))]
    if segment.on_prop.all() or _HELPER.search(name) or (len(parts) == 2 and parts[0] == parts[1]):
        return True
    if segment.children:
        return False
    # A twist bone with no telling name lies along the line from its parent to the next joint.
    for sibling in parent.children:
        line = sibling.anchor - parent.anchor
        if sibling is not segment and line.any():
            offsets = np.array([segment.anchor, segment.center]) - parent.anchor
            along = offsets @ line / (line @ line)
            if (abs(along - 0.5) < 0.55).all() and (
                lengths(offsets - along[:, None] * line) < 0.15 * lengths(line)
            ).all():
                return True
    return False


def _merge_small(root: Segment, scale: float, most: int | None) -> None:
    """Merge the smallest segments into their parents, until none is too small or there are no more than `most`."""

    def size_of(segment: Segment) -> float:
        size = math.sqrt(math.sqrt(sum(segment.areas.values())) * segment.length / scale)
        # Losing a joint in the middle of a limb shows more than losing the one at its end.
        return 1.3 * size if segment.children else size

    sizes = {segment: size_of(segment) for segment in root.family()[1:]}
    limit = _SMALLEST
    while sizes:
        smallest = min(sizes, key=sizes.__getitem__)
        if most and len(sizes) >= most:
            limit = max(limit, _ALIKE * sizes[smallest])
        elif sizes[smallest] >= limit or (most and len(sizes) < most - 2):
            break
        assert smallest.parent
        smallest.parent.absorb(smallest)
        del sizes[smallest]
        if smallest.parent is not root:
            sizes[smallest.parent] = size_of(smallest.parent)
