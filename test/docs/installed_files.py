"""What the installed libraries, the wheel and the Debian package hold, need and export."""

import re
import subprocess
import zipfile

# What any Linux with a C++ library has.
SYSTEM = re.compile(
    r"(libc|libm|libgcc_s|libstdc\+\+|libz|ld-linux-x86-64|libingot|libingot_runtime)\.so"
)


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def check_binary(path, exports=None):
    for needed in re.findall(r"\(NEEDED\).*\[(.*)\]", output("readelf", "--dynamic", path)):
        assert SYSTEM.match(needed), f"{path} needs {needed}"
    symbols = output("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", path)
    assert not re.search("llvm|mlir", symbols.replace("parseMlir", ""), re.I), path
    if exports:
        assert symbols and all(re.match(exports, name) for name in symbols.splitlines()), symbols


def check_installed_files(prefix, venv, dist):
    runtime = prefix / "lib/libingot_runtime.so"
    assert runtime.stat().st_size < 1e6
    check_binary(runtime, "ingot_")
    check_binary(prefix / "lib/libingot.so", "ingot::|ingot_main")
    check_binary(prefix / "bin/ingot")
    for header in (prefix / "include/ingot").iterdir():
        assert not re.search(r'#include [<"](llvm|mlir)', header.read_text()), header

    (wheel,) = dist.glob("*.whl")
    assert wheel.stat().st_size < 50e6
    names = zipfile.ZipFile(wheel).namelist()
    assert {"ingot/py.typed", "ingot/_runtime.pyi"} <= set(names)
    (site,) = venv.glob("lib/*/site-packages")
    binaries = [name for name in names if ".so" in name or name.endswith("/_program")]
    assert len(binaries) == 5, binaries
    for name in binaries:
        check_binary(site / name)

    (package,) = dist.glob("*.deb")
    assert not re.search("llvm|mlir", output("dpkg-deb", "--field", package, "Depends"))
    packed = output("dpkg-deb", "--contents", package)
    for path in prefix.rglob("*"):
        assert f"./usr/{path.relative_to(prefix)}" in packed, path
    print(f"runtime: {runtime.stat().st_size} bytes; wheel: {wheel.stat().st_size} bytes")
