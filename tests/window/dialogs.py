"""GTK's file chooser and drop-downs ignore input that comes too soon, so these try until it takes."""
import time

from desktop import until


def type_path(window, path, saving=False):
    window.find(type="GtkFileChooserWidget")
    window.key("ctrl+a" if saving else "ctrl+l")
    window.find(type="GtkFileChooserEntry")
    window.type(str(path))
    window.find(type="GtkFileChooserEntry", value=str(path))

    def accepted():
        time.sleep(0.4)
        if not window.find_all(type="GtkFileChooserWidget"):
            return True
        window.key("Return")
        return False

    until(accepted, "the file chooser to close")


def choose(window, drop_down, text):
    def opened():
        window.click(id=drop_down)
        deadline = time.monotonic() + 3
        while time.monotonic() < deadline and not window.find_all(type="GtkPopover"):
            time.sleep(0.03)
        return window.find_all(type="GtkPopover")

    until(opened, "the drop-down to open")
    window.click(text=text)
    until(lambda: not window.find_all(type="GtkPopover"), "the drop-down to close")
