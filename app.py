from pathlib import Path

from inpaint.ui import build, launch

demo = build(examples=Path(__file__).parent / "examples")

if __name__ == "__main__":
    launch(demo)
