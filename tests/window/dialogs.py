"""GTK's file chooser ignores input that comes too soon, so this tries until it takes."""
import subprocess
import time

from desktop import until


def type_path(window, path, saving=False):
    window.find(type="GtkFileChooserWidget")
    window.key("ctrl+a" if saving else "ctrl+l")
    window.find(type="GtkFileChooserEntry")
    # Pasted, since the completion of GTK 4.22 trips over itself when a path is typed quickly.
    subprocess.run(["xclip", "-selection", "clipboard"], input=str(path).encode(), env=window.screen.env,
                   check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # xclip returns before it owns the clipboard.
    until(lambda: subprocess.run(["xclip", "-selection", "clipboard", "-o"], env=window.screen.env,
                                 capture_output=True).stdout == str(path).encode(), "the clipboard")
    window.key("ctrl+v")
    window.find(type="GtkFileChooserEntry", value=str(path))

    def accepted():
        window.key("Return")
        # Again only if GTK ignored it: one too many would reach the window beneath.
        again = time.monotonic() + 4
        while (is_open := window.find_all(type="GtkFileChooserWidget")) and time.monotonic() < again:
            time.sleep(0.05)
        return not is_open

    time.sleep(0.4)
    until(accepted, "the file chooser to close")
