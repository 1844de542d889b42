"""time_first_answer.py TRACE: from starting the window until it shows the worst problem, as JSON."""
import json
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from desktop import Screen, Window  # noqa: E402

screen = Screen()
with tempfile.TemporaryDirectory() as home:
    start = time.monotonic()
    window = Window(screen, Path(home), sys.argv[1])
    try:
        # Each look costs the window a frame.
        while not any("focus" in widget for widget in window.find_all(type="WlTimeline")):
            time.sleep(0.1)
        print(json.dumps({"seconds": time.monotonic() - start}))
    finally:
        window.close()
        screen.close()
