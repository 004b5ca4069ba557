"""Makes, renames and dissolves groups, and says what a click on a member selects."""

from collections.abc import Callable, Sequence

from app.window.common.nodes import bodies_of, owner_of
from app.window.controller.editor import Editor
from app.window.document import clipboard
from app.window.document.long_edits import is_long
from app.window.document.session import Session, describe_names
from app.window.document.transforms import carrier_of
from app.window.tools import groups
from physics.errors import SceneError
from physics.model.nodes import Joint, ends_of
from physics.model.scene import free_name


def selected_group(editor: Editor) -> str | None:
    """Return the group that is selected, whole and with nothing else."""
    sim = editor.session.sim
    own = {groups.group_of(sim, name) for name in editor.selection}
    return next(iter(groups.whole_groups(sim, editor.selection)), None) if len(own) == 1 else None


def reach_of(editor: Editor, name: str) -> list[str]:
    """Return what a click on a node takes: its group or, if the selection is already within that, itself alone."""
    sim = editor.session.sim
    if not (group := groups.group_of(sim, name)):
        return [name]
    is_within = editor.selection and all(groups.group_of(sim, other) == group for other in editor.selection)
    return [name] if is_within else groups.with_groups(sim, [name])


def is_grouped(editor: Editor) -> bool:
    return any(groups.group_of(editor.session.sim, name) for name in editor.selection)


def select_groups(editor: Editor) -> None:
    """Widen the selection to the whole of its groups."""
    editor.select(groups.with_groups(editor.session.sim, editor.selection))


def make_group(editor: Editor) -> None:
    """Put the selection, with the joints within it and what is mounted on it, in a new group."""
    sim = editor.session.sim
    if names := dict.fromkeys(owner_of(sim, name) for name in editor.selection):
        joints = [node for node in sim.nodes.values() if isinstance(node, Joint)]
        within = [name for name, node in sim.nodes.items() if (on := carrier_of(node)) and owner_of(sim, on) in names]
        held = set(names)
        for joint in clipboard.in_order(joints):
            if held.issuperset(bodies_of(sim, joint) or ends_of(joint).values()):
                held.add(joint.name)
                within.append(joint.name)
        group = free_name("group", groups.taken_groups(editor.session))
        _regroup(editor, f"Group {describe_names(names)}", [*names, *within], group)


def dissolve(editor: Editor) -> None:
    """Take the selection out of its groups. A group that is selected whole is gone, for its joints too."""
    sim = editor.session.sim
    names = [owner_of(sim, name) for name in editor.selection if groups.group_of(sim, name)]
    if names:
        _regroup(
            editor,
            f"Ungroup {describe_names(names)}",
            [*names, *groups.nodes_in(sim, groups.whole_groups(sim, names))],
            "",
        )


def rename(editor: Editor, old: str, new: str, then: Callable[[str], None] = lambda name: None) -> None:
    """Give a group another name, which must be free. `then` is given that name."""
    with editor.reporting("group"):
        if not (new := new.strip()):
            raise SceneError("A group needs a name. To dissolve it, choose Ungroup.")
        if new != old and new in groups.taken_groups(editor.session):
            raise SceneError(f'There is already a group named "{new}"; choose another name.')
        names = [name for name, node in editor.session.sim.nodes.items() if node.group == old]
        if new != old:
            _regroup(editor, f'Rename "{old}"', names, new)
            then(new)


def _regroup(editor: Editor, label: str, names: Sequence[str], group: str) -> None:
    def work(session: Session) -> None:
        with session.changing(label):
            session.set_each(("group",), dict.fromkeys(filter(session.has, names), group))

    with editor.reporting("group"):
        editor.edit_queue.submit(label, is_long(names, rebuilds=False), work)
