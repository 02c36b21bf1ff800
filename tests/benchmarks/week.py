"""The commands around grading, on a class of colab1 submissions, beside nbgrader's feedback."""

import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.benchmarks.classes import build_class, timed


def canvas_download(root):
    """Turn the class's submitted/ back into the zip that Canvas would have given."""
    with zipfile.ZipFile(root / "canvas.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, path in enumerate(sorted(root.glob("submitted/*/colab1/*.ipynb")), 1):
            archive.write(path, f"student{number}_{number}_{9000 + number}_{path.name}")
    shutil.rmtree(root / "submitted")


def measure(root, count):
    canvas_download(build_class(root, count))
    ours = {"collect": timed(root, "graphgrade", "collect", "colab1", "canvas.zip")}
    timed(root, "graphgrade", "grade", "colab1")
    for command, *options in (
        ["feedback"],
        ["report"],
        ["export", "--format", "canvas", "--unfinished"],
    ):
        ours[command] = timed(root, "graphgrade", command, "colab1", *options)
    assert len(list(root.glob("feedback/*/colab1/*.html"))) == count

    shutil.rmtree(root / "feedback")
    (root / "nbgrader_config.py").write_text("")
    peer = timed(root, "nbgrader", "generate_feedback", "colab1")
    assert len(list(root.glob("feedback/*/colab1/*.html"))) == count
    return ours, peer


def main():
    count = 20 if "--quick" in sys.argv else 300
    with tempfile.TemporaryDirectory() as folder:
        ours, peer = measure(Path(folder), count)
    print(f"| {count} colab1 submissions | graphgrade | nbgrader | ratio |\n|---|--:|--:|--:|")
    for command, timing in ours.items():
        beside = f"{peer.seconds:.1f} s | {peer.seconds / timing.seconds:.1f}x"
        print(
            f"| {command} | {timing.seconds:.1f} s | {beside if command == 'feedback' else '|'} |"
        )
    print(f"| all four | {sum(timing.seconds for timing in ours.values()):.1f} s | | |")


if __name__ == "__main__":
    main()
