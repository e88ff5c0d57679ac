"""Installs Ingot as the docs say, and runs every snippet of the README and the embedding docs.

A `sh` or `python` block is run, the latter after those before it on its page. A `c` or `cpp` block
is saved under the name on its first line. Each line of a `text` block must start a line that the
block before it printed. An `mlir` block is a fragment, and is skipped.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from installed_files import check_installed_files

CHECKOUT = Path(__file__).resolve().parents[2]
MPI_ON_ANY_MACHINE = json.loads((CHECKOUT / "test/Inputs/mpi_environment.json").read_text())
PAGES = [
    "docs/install.md",
    "README.md",
    "docs/python.md",
    "docs/c.md",
    "docs/cpp.md",
    "docs/cache.md",
    "docs/sharding.md",
    "docs/tensor-library.md",
]


def run(command, folder, environment):
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command[-1]}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout


def run_page(page, folder, environment):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", (CHECKOUT / page).read_text(), re.M | re.S)
    script = printed = ""
    start = time.monotonic()
    for language, text in blocks:
        if language == "sh":
            # This is one of the tests that `make test` runs.
            commands = re.sub(r"^make test\b.*", "", text, flags=re.M)
            builds = page == "docs/install.md" or text.startswith("make ")
            printed = run(
                ["bash", "-euo", "pipefail", "-c", commands],
                CHECKOUT if builds else folder,
                environment,
            )
        elif language == "python":
            script += text
            printed = run(["python", "-W", "error", "-c", script], folder, environment)
        elif language in ("c", "cpp"):
            (folder / text.splitlines()[0].removeprefix("// ")).write_text(text)
        elif language != "mlir":
            assert language == "text", f"{page}: a block of '{language}' cannot be run"
            for line in text.splitlines():
                assert f"\n{line}" in f"\n{printed}", f"{page}: {line!r} is not in\n{printed}"
    print(f"{page}: {len(blocks)} blocks in {time.monotonic() - start:.0f} s")


def main(scratch):
    venv, prefix = scratch / "venv", scratch / "prefix"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    shutil.rmtree(CHECKOUT / "build/dist", ignore_errors=True)
    environment = os.environ | {
        "PATH": f"{venv}/bin:{os.environ['PATH']}",
        "PREFIX": str(prefix),
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "INGOT_CACHE_DIR": str(scratch / "compiled"),
        "PYTHONPATH": "",
        **MPI_ON_ANY_MACHINE,
    }
    for page in PAGES:
        folder = scratch / Path(page).stem
        folder.mkdir()
        for name in "build", "examples":
            (folder / name).symlink_to(CHECKOUT / name)
        # Only what pkg-config links needs this. The wheel must find its own libraries.
        libraries = (
            {"LD_LIBRARY_PATH": f"{prefix}/lib"} if page in ("docs/c.md", "docs/cpp.md") else {}
        )
        run_page(page, folder, environment | libraries)
    check_installed_files(prefix, venv, CHECKOUT / "build/dist")


with tempfile.TemporaryDirectory() as temporary:
    main(Path(temporary))
