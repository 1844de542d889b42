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
        time.sleep(0.4)
        if not window.find_all(type="GtkFileChooserWidget"):
            return True
        window.key("Return")
        return False

    until(accepted, "the file chooser to close")
