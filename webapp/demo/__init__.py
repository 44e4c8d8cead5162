"""Real stores of every kind that hold invented memories, with state of their own."""

import shutil

from webapp.demo import stores
from webapp.governance.inspection import run
from webapp.governance.workspace import Workspace


def open_demo(real: Workspace) -> Workspace:
    """Shares only the settings with the real workspace, and ignores their dataDir and cliPath."""
    folder = real.state_dir / "demo"
    demo = Workspace(
        real.via, folder, real.settings_file, data_dir=folder / "stores" / "mnemon", is_demo=True
    )
    if not (folder / "stores").exists():
        reset(demo)
    return demo


def reset(demo: Workspace) -> None:
    if not demo.is_demo:
        raise ValueError("Only the demo can be reset.")
    folder = demo.state_dir
    with demo.lock(run.LOCK, wait_seconds=60), demo.lock("change", wait_seconds=60):
        for path in folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path.suffix != ".lock":
                path.unlink()
        demo.memo.clear()
        stores.write_all(folder / "draft", demo.now())
        (folder / "draft").rename(folder / "stores")
