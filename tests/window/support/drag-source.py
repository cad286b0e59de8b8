"""A small window from which the addresses given can be dragged, as from a browser or file manager."""

import sys

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402

handle = Gtk.EventBox()
handle.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
handle.drag_source_add_uri_targets()
handle.connect("drag-data-get", lambda _widget, _drag, data, *_: data.set_uris(sys.argv[1:]))

window = Gtk.Window(title="Source", child=handle)
window.move(0, 0)
window.show_all()
Gtk.main()
