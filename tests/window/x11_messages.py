"""What xdotool cannot do: a drop of files (XDND 5), the close button, foreign letters and a throw."""

import select
import time

from Xlib import X, Xatom, display
from Xlib.ext import xtest
from Xlib.protocol import event


def _wait_for(screen, kinds, what, seconds=180):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        while screen.pending_events():
            if (received := screen.next_event()).type in kinds:
                return received
        select.select([screen], [], [], 0.05)
    raise TimeoutError(f"the window never {what}")


def drop(display_name, window_id, x, y, files, type_list=False):
    screen = display.Display(display_name)
    atom, root = screen.intern_atom, screen.screen().root
    target = screen.create_resource_object("window", window_id)
    assert target.get_full_property(atom("XdndAware"), X.AnyPropertyType), "the window does not take drops"
    source = root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
    source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)

    def send(name, *words):
        data = (32, [source.id, *words, 0, 0, 0, 0][:5])
        target.send_event(event.ClientMessage(window=target, client_type=atom(name), data=data))
        screen.flush()

    uris = atom("text/uri-list")
    if type_list:  # A source with over three types lists them in a property, not in the message.
        others = [atom(name) for name in ("UTF8_STRING", "text/plain", "STRING")]
        source.change_property(atom("XdndTypeList"), Xatom.ATOM, 32, [*others, uris])
        send("XdndEnter", 5 << 24 | 1, *others)
    else:
        send("XdndEnter", 5 << 24, uris)
    at = root.translate_coords(target, round(x), round(y))
    send("XdndPosition", 0, (at.x & 0xFFFF) << 16 | at.y & 0xFFFF, X.CurrentTime, atom("XdndActionCopy"))
    # Wine asks for the paths before it answers the drag, and pyglet only after the drop.
    waiting = {X.ClientMessage, X.SelectionRequest}
    while waiting:
        received = _wait_for(screen, waiting, "answered the drag and asked for the paths")
        waiting.remove(received.type)
        if received.type == X.ClientMessage:
            assert received.data[1][1] & 1, "the window refused the drop"
            send("XdndDrop", 0, X.CurrentTime)
        else:
            text = "".join(f"{file.absolute().as_uri()}\r\n" for file in files)
            received.requestor.change_property(received.property, uris, 8, text.encode())
            names = ("time", "requestor", "selection", "target", "property")
            received.requestor.send_event(event.SelectionNotify(**{name: getattr(received, name) for name in names}))
            screen.flush()
    screen.sync()  # No wait for XdndFinished: pyglet sends it to the root window, so it never comes.
    screen.close()


def add_keys(display_name, letters):
    """Gives each letter a key that has none."""
    screen = display.Display(display_name)
    first, last = screen.display.info.min_keycode, screen.display.info.max_keycode
    free = [
        code for code, symbols in enumerate(screen.get_keyboard_mapping(first, last - first), first) if not any(symbols)
    ]
    for code, letter in zip(reversed(free), letters, strict=False):
        screen.change_keyboard_mapping(code, [(0x1000000 + ord(letter),) * 2])
    screen.sync()
    screen.close()


def fling(display_name, pixels):
    """The move and the release reach the server together, so no frames pass between them."""
    screen = display.Display(display_name)
    xtest.fake_input(screen, X.MotionNotify, detail=True, x=pixels, y=0)
    xtest.fake_input(screen, X.ButtonRelease, 1)
    screen.sync()
    screen.close()


def close(display_name, window_id):
    screen = display.Display(display_name)
    target = screen.create_resource_object("window", window_id)
    data = (32, [screen.intern_atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0])
    target.send_event(event.ClientMessage(window=target, client_type=screen.intern_atom("WM_PROTOCOLS"), data=data))
    screen.sync()
    screen.close()
