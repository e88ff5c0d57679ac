"""What a call costs its process: copies, pages, the GIL; and what survives threads and a fork."""

# RUN: %python %s %t

import os
import resource
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import ingot
import numpy as np
from command_line import enter_scratch_folder

enter_scratch_folder()
double = ingot.jit(lambda x: x * 2, threads=2)
large = np.arange(2**24, dtype=np.float32)
model = double.compile(large)


def page_faults():
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


def resident_bytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * resource.getpagesize()


# An output's memory is used again once it is dropped, and not before. Nothing is copied.
(kept,) = model(large)
view = model(large + 1)[0][5:]
model(large)
before = page_faults()
addresses = {model(large)[0].ctypes.data for _ in range(20)}
assert page_faults() - before < 20 and len(addresses) == 1
assert (kept == large * 2).all() and view[0] == 12
assert kept.flags.writeable and kept.ctypes.data % 64 == 0
assert np.from_dlpack(kept).ctypes.data == kept.ctypes.data

# The pool stays within a few times what was in use, and goes with the last of its outputs.
other = ingot.jit(lambda x: x + 1).compile(large)
before = resident_bytes()
for count in range(2**18, 2**23, 2**17):
    (last,) = other(large[:count])
assert resident_bytes() - before < 6 * last.nbytes
del other
assert last[-1] == len(last)
del last
assert resident_bytes() - before < 2**23

# Without a switch by the clock, the other thread can start only if a call lets go of the GIL.
gate, has_run = threading.Lock(), threading.Event()
gate.acquire()
waiter = threading.Thread(target=lambda: (gate.acquire(), has_run.set()))
waiter.start()
sys.setswitchinterval(1000)
gate.release()
assert any(model(large) and has_run.is_set() for _ in range(1000))
sys.setswitchinterval(0.005)


def call_often(seed):
    x = np.full(seed + 1, seed, np.float32)
    return all(double(x).tobytes() == (x * 2).tobytes() for _ in range(5000))


with ThreadPoolExecutor(8) as pool:
    assert all(pool.map(call_often, range(8)))
    before = resident_bytes()
    assert all(pool.map(call_often, range(8)))
    assert resident_bytes() - before < 2**19

child = os.fork()
if child == 0:
    compiles = ingot.jit(lambda x: x - 1)(large)[7] == 6
    os._exit(0 if compiles and (model(large)[0] == kept).all() else 1)
assert os.waitpid(child, 0)[1] == 0

late = """
import atexit, ingot, numpy
atexit.register(lambda: print(ingot.jit(lambda a, b: a + b)(numpy.ones(1), numpy.ones(2))))
"""
assert subprocess.check_output([sys.executable, "-c", late]) == b"[2. 2.]\n"

# Running an artifact loads no compiler.
model.save("double.ingot")
script = """
import ingot, numpy
assert ingot.load("double.ingot")(numpy.ones(3, "f"))[0].sum() == 6
assert "libingot.so" not in open("/proc/self/maps").read()
"""
assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
