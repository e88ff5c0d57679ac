"""The same content in another ordinary form gives the same bits."""

# RUN: %python %s %t

import json
import os
from pathlib import Path

import numpy as np
from command_line import (
    check_row_sums,
    contents,
    enter_scratch_folder,
    ingot,
    row_sums,
    row_sums_inputs,
    save_graph,
    save_tensors,
)

enter_scratch_folder()
clean = save_graph("clean.json", row_sums())
inputs = row_sums_inputs()
save_tensors("in", **inputs)
ingot("run", clean, "--inputs", "in", "--outputs", "expected")
check_row_sums("expected", **inputs)


def check_same(graph, folder, outputs):
    ingot("run", graph, "--inputs", folder, "--outputs", outputs)
    assert contents(outputs) == contents("expected"), outputs


text = Path(clean).read_text()
backwards = row_sums()
backwards["op_desc"].reverse()
for name, variant in {
    "byte_order_mark": "\ufeff" + text,
    "crlf": text.replace("\n", "\r\n"),
    "keys": json.dumps(json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))),
    "ops": json.dumps(backwards),
}.items():
    Path(name + ".json").write_bytes(variant.encode())
    check_same(name + ".json", "in", name)

save_tensors("columns_first", x=np.asfortranarray(inputs["x"]), bias=inputs["bias"])
assert b"'fortran_order': True" in Path("columns_first/x.npy").read_bytes()
check_same(clean, "columns_first", "fortran")

os.mkdir("mes données")
save_tensors("mes données/entrée 1", **inputs)
accented = save_graph("mes données/modèle 1.info", row_sums())
check_same(accented, "mes données/entrée 1", "mes données/résultat 1")
ingot("compile", accented, "-o", "mes données/modèle 1.ingot")
check_same("mes données/modèle 1.ingot", "mes données/entrée 1", "mes données/résultat 2")
